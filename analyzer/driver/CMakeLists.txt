matlens_library(matlens-driver SOURCES Advice.cpp Analyze.cpp Compile.cpp Excerpt.cpp Isolate.cpp
  Kernels.cpp Measure.cpp RegionMarks.cpp Stock.cpp StockFusion.cpp Targets.cpp
  USES matlens-finish matlens-advise matlens-bench matlens-count matlens-estimate matlens-input matlens-process
  matlens-report matlens-run matlens-tuning)
