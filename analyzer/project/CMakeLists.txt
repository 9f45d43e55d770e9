matlens_library(matlens-project SOURCES BuildFlags.cpp BuildStep.cpp CompileCommands.cpp Gather.cpp
  ModuleFiles.cpp Progress.cpp Toolchain.cpp Units.cpp
  USES matlens-driver matlens-remarks)
