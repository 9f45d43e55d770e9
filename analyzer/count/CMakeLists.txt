matlens_library(matlens-count SOURCES
  Assumptions.cpp
  BlockRuns.cpp
  ControlValues.cpp
  Count.cpp
  Describe.cpp
  Expressions.cpp
  Instructions.cpp
  LoopControl.cpp
  Pressure.cpp
  Surroundings.cpp
  UnitInstructions.cpp
  USES matlens-report matlens-support)
