matlens_library(matlens-estimate SOURCES Cycles.cpp Estimate.cpp MachineCode.cpp Roofs.cpp Runs.cpp
  Zen5.cpp USES matlens-count)
