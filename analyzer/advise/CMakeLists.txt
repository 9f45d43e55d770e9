matlens_library(matlens-advise SOURCES Advise.cpp Brackets.cpp Gain.cpp Padding.cpp
  USES matlens-count matlens-input)
