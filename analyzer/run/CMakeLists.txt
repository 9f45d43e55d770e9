matlens_library(matlens-run SOURCES
  Access.cpp
  Action.cpp
  Arguments.cpp
  ChainRounding.cpp
  Compare.cpp
  Device.cpp
  DotProducts.cpp
  Harness.cpp
  Inputs.cpp
  Jit.cpp
  Lane.cpp
  Literal.cpp
  Machine.cpp
  Memory.cpp
  Number.cpp
  Poison.cpp
  ProductRounding.cpp
  Rounding.cpp
  Steering.cpp
  Trial.cpp
  Verify.cpp
  Watch.cpp
  amx/Amx.cpp
  amx/Tile.cpp
  subgroup/Multiply.cpp
  subgroup/Races.cpp
  subgroup/Resumable.cpp
  subgroup/Subgroup.cpp
  vulkan/Block.cpp
  vulkan/Runner.cpp
  vulkan/Session.cpp
  USES matlens-process)

add_subdirectory(vulkan/runner)
