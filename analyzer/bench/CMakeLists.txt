matlens_library(matlens-bench SOURCES Buffers.cpp Caller.cpp Search.cpp Timer.cpp
  USES matlens-lowering matlens-run)
