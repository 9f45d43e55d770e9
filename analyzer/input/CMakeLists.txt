find_program(MATLENS_CLANG NAMES clang-22 clang HINTS ${LLVM_TOOLS_BINARY_DIR} REQUIRED
             DOC "The clang that compiles C and C++ inputs")

matlens_library(matlens-input SOURCES Clang.cpp Cpu.cpp Input.cpp Ir.cpp JsonFile.cpp Pipeline.cpp
  RemarkFile.cpp RemarkYaml.cpp
  USES matlens-lowering matlens-process)
set_source_files_properties(Clang.cpp PROPERTIES
  COMPILE_DEFINITIONS MATLENS_CLANG="${MATLENS_CLANG}")
