matlens_library(matlens-bench SOURCES Caller.cpp Search.cpp Timer.cpp
  USES matlens-lowering matlens-run)
