cmake_minimum_required(VERSION 3.25)
# LLVM's package configuration runs C checks.
project(matlens VERSION 0.2.0 LANGUAGES C CXX)

include(CTest)
include(GNUInstallDirs)
include(cmake/Toolchain.cmake)

find_package(nlohmann_json 3.11 CONFIG REQUIRED)
find_package(CLI11 2.1 CONFIG REQUIRED)

set(MATLENS_SPIRV_PREFIX ${PROJECT_SOURCE_DIR}/.env-spirv CACHE PATH
    "Where to look first for SPIRV-Tools, the Vulkan headers and lavapipe")
set(MATLENS_OPENCL_PREFIX ${PROJECT_SOURCE_DIR}/.env-opencl CACHE PATH
    "Where the tests look for an OpenCL runtime")

# Everything but the desktop app, which brings Qt and so is packaged apart.
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME cli)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

add_subdirectory(lowering)
add_subdirectory(analyzer)
add_subdirectory(gui)
# Recording their baseline needs none of the tests' tools.
add_subdirectory(tests/examples)
if(BUILD_TESTING)
  add_subdirectory(tests)
endif()
option(MATLENS_BENCHMARKS "Build the benchmarks, which need their peers" OFF)
if(MATLENS_BENCHMARKS)
  add_subdirectory(benchmarks)
endif()

file(GLOB_RECURSE layered CONFIGURE_DEPENDS lowering/*.h lowering/*.cpp analyzer/*.h analyzer/*.cpp
     gui/*.h gui/*.cpp)
add_custom_command(OUTPUT layers.checked DEPENDS cmake/CheckLayers.cmake ${layered}
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -P ${PROJECT_SOURCE_DIR}/cmake/CheckLayers.cmake
  COMMAND ${CMAKE_COMMAND} -E touch layers.checked
  COMMENT "Checking that includes point one way" VERBATIM)
add_custom_target(layers DEPENDS layers.checked)
add_dependencies(matlens layers)

include(cmake/Install.cmake)
