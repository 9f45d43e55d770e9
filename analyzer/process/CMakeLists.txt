matlens_library(matlens-process SOURCES Child.cpp)
