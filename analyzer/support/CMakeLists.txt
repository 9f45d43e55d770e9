matlens_library(matlens-support SOURCES Child.cpp Files.cpp JsonFile.cpp MemoryFile.cpp Reads.cpp
  USES matlens-lowering)
