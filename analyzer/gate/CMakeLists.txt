matlens_library(matlens-gate SOURCES Baseline.cpp Recorded.cpp Rules.cpp Update.cpp
  USES matlens-clang matlens-report)
