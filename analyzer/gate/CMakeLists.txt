matlens_library(matlens-gate SOURCES Baseline.cpp Recorded.cpp Rules.cpp USES matlens-input matlens-report)
