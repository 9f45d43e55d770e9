matlens_library(matlens-input SOURCES Analyses.cpp Command.cpp Cpu.cpp Input.cpp Ir.cpp
  RemarkFile.cpp RemarkYaml.cpp
  USES matlens-clang)
