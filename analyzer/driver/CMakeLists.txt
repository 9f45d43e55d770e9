matlens_library(matlens-driver SOURCES
  Advice.cpp
  Analyze.cpp
  Bundle.cpp
  Calls.cpp
  Compile.cpp
  Excerpt.cpp
  Gather.cpp
  Inputs.cpp
  Isolate.cpp
  Kernels.cpp
  Listing.cpp
  LowerModule.cpp
  Measure.cpp
  Progress.cpp
  ProjectCode.cpp
  RegionMarks.cpp
  Ship.cpp
  Stock.cpp
  StockFusion.cpp
  Targets.cpp
  Verdicts.cpp
  USES matlens-render matlens-speed)
