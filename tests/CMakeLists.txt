find_package(GTest CONFIG REQUIRED)
find_program(MATLENS_LIT lit HINTS ${LLVM_TOOLS_BINARY_DIR} REQUIRED)
find_program(MATLENS_FILECHECK FileCheck REQUIRED
             HINTS ${LLVM_TOOLS_BINARY_DIR} ${LLVM_TOOLS_BINARY_DIR}/../libexec/llvm)
cmake_path(GET MATLENS_FILECHECK PARENT_PATH filecheck_dir)

# These run the real programs, and check their output with LLVM's tools.
file(GLOB_RECURSE suite_tests RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS *.test lit.local.cfg)
list(TRANSFORM suite_tests REPLACE "/.*" "" OUTPUT_VARIABLE suites)
list(REMOVE_DUPLICATES suites)
foreach(suite ${suites})
  add_test(NAME lit/${suite}
    COMMAND ${MATLENS_LIT} --verbose --show-unsupported --workers=1 ${CMAKE_CURRENT_SOURCE_DIR}/${suite}
            -Dbuild=${PROJECT_BINARY_DIR} -Dllvm_tools=${LLVM_TOOLS_BINARY_DIR}
            -Dtest_tools=${filecheck_dir} -Dspirv=${MATLENS_SPIRV_PREFIX}
            -Dopencl=${MATLENS_OPENCL_PREFIX})
endforeach()

if(TARGET matlens-app)
  add_subdirectory(gui)
endif()
add_subdirectory(lowering/unit)
add_subdirectory(report)
add_subdirectory(verify/unit)
add_subdirectory(property)

add_library(matlens-amx-preload MODULE support/AmxPreload.cpp)
target_link_libraries(matlens-amx-preload PRIVATE matlens-verify)
matlens_use_llvm(matlens-amx-preload)

add_executable(matlens-instrument support/Instrument.cpp property/Rules.cpp)
matlens_use_llvm(matlens-instrument)

add_library(matlens-faulty-pass MODULE support/FaultyPass.cpp)
matlens_use_llvm(matlens-faulty-pass)

# Two types of one name link without complaint, and then share their inline
# members. With all headers in one file, they fail to compile.
file(GLOB_RECURSE headers RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS
  ${PROJECT_SOURCE_DIR}/analyzer/[A-Z]*.h ${PROJECT_SOURCE_DIR}/lowering/[A-Z]*.h)
list(FILTER headers EXCLUDE REGEX "/(opencl|vulkan)/")
list(TRANSFORM headers REPLACE ".+" "#include \"\\0\"\n")
list(JOIN headers "" includes)
file(CONFIGURE OUTPUT AllHeaders.cpp CONTENT "${includes}")
add_library(matlens-all-headers OBJECT ${CMAKE_CURRENT_BINARY_DIR}/AllHeaders.cpp)
target_link_libraries(matlens-all-headers PRIVATE matlens-driver CLI11::CLI11)
matlens_use_llvm(matlens-all-headers)
