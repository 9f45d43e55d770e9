cmake_minimum_required(VERSION 3.25)
# LLVM's package configuration runs C checks.
project(matlens VERSION 0.1.0 LANGUAGES C CXX)

include(CTest)
include(cmake/Toolchain.cmake)

find_package(nlohmann_json 3.11 CONFIG REQUIRED)
find_package(CLI11 2.1 CONFIG REQUIRED)

add_subdirectory(lowering)
add_subdirectory(analyzer)
if(BUILD_TESTING)
  add_subdirectory(tests)
  add_subdirectory(benchmarks)
endif()
