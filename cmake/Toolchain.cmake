# Compiler settings, LLVM, and the precompiled header that every target shares.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

find_package(LLVM 22.1 CONFIG REQUIRED)

include_directories(${PROJECT_SOURCE_DIR})
add_compile_definitions(MATLENS_VERSION="${PROJECT_VERSION}")
# Programs are compiled like the plugin, so that one precompiled header fits all.
add_compile_options(-fPIC -Wall -Wextra -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  # The timestamp would keep ccache from reusing the precompiled header.
  add_compile_options("SHELL:-Xclang -fno-pch-timestamp")
  find_program(MATLENS_LLD ld.lld HINTS ${LLVM_TOOLS_BINARY_DIR})
  if(MATLENS_LLD)
    add_link_options(--ld-path=${MATLENS_LLD})
  endif()
endif()

find_program(MATLENS_CCACHE ccache)
if(MATLENS_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CMAKE_COMMAND} -E env
      CCACHE_SLOPPINESS=pch_defines,time_macros ${MATLENS_CCACHE})
endif()

add_library(matlens-llvm STATIC cmake/Precompiled.cpp)
target_include_directories(matlens-llvm SYSTEM PUBLIC ${LLVM_INCLUDE_DIRS})
target_link_libraries(matlens-llvm PUBLIC LLVM)
target_precompile_headers(matlens-llvm PRIVATE cmake/Precompiled.h)

# Gives a target LLVM and the precompiled header.
function(matlens_use_llvm target)
  target_link_libraries(${target} PRIVATE matlens-llvm)
  target_precompile_headers(${target} REUSE_FROM matlens-llvm)
endfunction()

# matlens_library(NAME SOURCES file... [USES library...])
function(matlens_library name)
  cmake_parse_arguments(ARG "" "" "SOURCES;USES" ${ARGN})
  add_library(${name} STATIC ${ARG_SOURCES})
  target_link_libraries(${name} PUBLIC ${ARG_USES})
  matlens_use_llvm(${name})
endfunction()
