matlens_library(matlens-run SOURCES
  Access.cpp
  Action.cpp
  Compare.cpp
  Device.cpp
  Harness.cpp
  Inputs.cpp
  Jit.cpp
  Lane.cpp
  Literal.cpp
  Machine.cpp
  Memory.cpp
  Poison.cpp
  Rounding.cpp
  Steering.cpp
  Verify.cpp
  Watch.cpp
  USES matlens-process)
