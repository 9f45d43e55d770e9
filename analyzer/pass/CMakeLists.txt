# What the plugin and the command line both need, to lower as a build does.
matlens_library(matlens-pass SOURCES
  Finish.cpp
  LlvmPass.cpp
  PassOptions.cpp
  TuningFile.cpp
  USES matlens-report matlens-support)
