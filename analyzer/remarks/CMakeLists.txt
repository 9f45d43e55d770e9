matlens_library(matlens-remarks SOURCES Levels.cpp Print.cpp Rebuild.cpp Survey.cpp
  USES matlens-driver matlens-render)
