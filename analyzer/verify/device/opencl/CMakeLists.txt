find_package(OpenCL 2.1 QUIET)
if(NOT OpenCL_FOUND)
  message(STATUS "Leaving out matlens-opencl: it needs the OpenCL loader and headers")
  return()
endif()

add_executable(matlens-opencl Kernel.cpp Main.cpp Multiply.cpp)
target_compile_definitions(matlens-opencl PRIVATE CL_TARGET_OPENCL_VERSION=210)
target_link_libraries(matlens-opencl PRIVATE OpenCL::OpenCL)
# A runtime may need a newer C++ library than ours, and only one can be loaded.
target_link_options(matlens-opencl PRIVATE -static-libstdc++ -static-libgcc)
add_dependencies(matlens-verify matlens-opencl)
install(TARGETS matlens-opencl)
