matlens_library(matlens-driver SOURCES Analyze.cpp Compile.cpp Isolate.cpp Kernels.cpp Stock.cpp
  StockFusion.cpp Targets.cpp
  USES matlens-count matlens-input matlens-process matlens-report matlens-run)
