find_program(MATLENS_CLANG NAMES clang-22 clang HINTS ${LLVM_TOOLS_BINARY_DIR} REQUIRED
             DOC "The clang that compiles C and C++ inputs")
# Clang's own CMake package fails unless all of its tools are installed.
find_library(MATLENS_CLANG_LIBRARY
             NAMES libclang-cpp.so.${LLVM_VERSION_MAJOR}.${LLVM_VERSION_MINOR} clang-cpp
             HINTS ${LLVM_LIBRARY_DIR} REQUIRED)
find_path(MATLENS_CLANG_HEADERS clang/Driver/Driver.h HINTS ${LLVM_INCLUDE_DIRS} REQUIRED)

matlens_library(matlens-clang SOURCES AllowList.cpp BackEnd.cpp Directives.cpp Flags.cpp
  FrontEnd.cpp Invocation.cpp Language.cpp
  USES matlens-pass matlens-support ${MATLENS_CLANG_LIBRARY})
target_include_directories(matlens-clang SYSTEM PUBLIC ${MATLENS_CLANG_HEADERS})
set_source_files_properties(Invocation.cpp PROPERTIES
  COMPILE_DEFINITIONS MATLENS_CLANG="${MATLENS_CLANG}")
