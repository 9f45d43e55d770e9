matlens_library(matlens-driver SOURCES Advice.cpp Analyze.cpp Compile.cpp Excerpt.cpp Inputs.cpp
  Isolate.cpp
  Kernels.cpp Measure.cpp RegionMarks.cpp Stock.cpp StockFusion.cpp Targets.cpp
  Verdicts.cpp
  USES matlens-pass matlens-advise matlens-bench matlens-count matlens-estimate matlens-input matlens-support
  matlens-report matlens-run matlens-tuning)
