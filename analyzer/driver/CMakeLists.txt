matlens_library(matlens-driver SOURCES
  Advice.cpp
  Analyze.cpp
  Compile.cpp
  Excerpt.cpp
  Gather.cpp
  Inputs.cpp
  Isolate.cpp
  Kernels.cpp
  LowerModule.cpp
  Measure.cpp
  Progress.cpp
  RegionMarks.cpp
  Stock.cpp
  StockFusion.cpp
  Targets.cpp
  Verdicts.cpp
  USES matlens-render matlens-speed)
