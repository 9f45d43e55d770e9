matlens_library(matlens-support SOURCES
  Child.cpp
  Files.cpp
  Isolate.cpp
  JsonFile.cpp
  MemoryFile.cpp
  Reads.cpp
  Symbols.cpp
  USES matlens-lowering)
