find_package(GTest CONFIG REQUIRED)
find_program(MATLENS_LIT lit HINTS ${LLVM_TOOLS_BINARY_DIR} REQUIRED)
find_program(MATLENS_FILECHECK FileCheck REQUIRED
             HINTS ${LLVM_TOOLS_BINARY_DIR} ${LLVM_TOOLS_BINARY_DIR}/../libexec/llvm)
cmake_path(GET MATLENS_FILECHECK PARENT_PATH filecheck_dir)

# These run the real programs, and check their output with LLVM's tools.
foreach(suite cli count hazards input invalid lowering plugin render)
  add_test(NAME lit/${suite}
    COMMAND ${MATLENS_LIT} --verbose --workers=1 ${CMAKE_CURRENT_SOURCE_DIR}/${suite}
            -Dbuild=${PROJECT_BINARY_DIR} -Dllvm_tools=${LLVM_TOOLS_BINARY_DIR}
            -Dtest_tools=${filecheck_dir})
endforeach()

add_subdirectory(run)
add_subdirectory(property)
