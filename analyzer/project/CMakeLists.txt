matlens_library(matlens-project SOURCES BuildFlags.cpp CompileCommands.cpp Gather.cpp Progress.cpp
  USES matlens-driver matlens-remarks)
