matlens_library(matlens-tuning SOURCES TuningFile.cpp USES matlens-support)
