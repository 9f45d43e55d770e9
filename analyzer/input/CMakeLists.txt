find_program(MATLENS_CLANG NAMES clang-22 clang HINTS ${LLVM_TOOLS_BINARY_DIR} REQUIRED
             DOC "The clang that compiles C and C++ inputs")
# Clang's own CMake package fails unless all of its tools are installed.
find_library(MATLENS_CLANG_LIBRARY
             NAMES libclang-cpp.so.${LLVM_VERSION_MAJOR}.${LLVM_VERSION_MINOR} clang-cpp
             HINTS ${LLVM_LIBRARY_DIR} REQUIRED)
find_path(MATLENS_CLANG_HEADERS clang/Driver/Driver.h HINTS ${LLVM_INCLUDE_DIRS} REQUIRED)

matlens_library(matlens-input SOURCES
  Analyses.cpp
  Command.cpp
  Cpu.cpp
  Header.cpp
  Input.cpp
  Ir.cpp
  builds/BuildFlags.cpp
  builds/BuildStep.cpp
  builds/CompileCommands.cpp
  builds/Definitions.cpp
  builds/FindBuild.cpp
  builds/ModuleFiles.cpp
  builds/Toolchain.cpp
  builds/Units.cpp
  clang/AllowList.cpp
  clang/BackEnd.cpp
  clang/Directives.cpp
  clang/Flags.cpp
  clang/FrontEnd.cpp
  clang/Invocation.cpp
  clang/Language.cpp
  remarks/Levels.cpp
  remarks/Rebuild.cpp
  remarks/RemarkFile.cpp
  remarks/RemarkYaml.cpp
  remarks/Survey.cpp
  USES matlens-pass ${MATLENS_CLANG_LIBRARY})
target_include_directories(matlens-input SYSTEM PUBLIC ${MATLENS_CLANG_HEADERS})
set_source_files_properties(clang/Invocation.cpp PROPERTIES
  COMPILE_DEFINITIONS MATLENS_CLANG="${MATLENS_CLANG}")
