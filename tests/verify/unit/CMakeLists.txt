add_executable(matlens-verify-tests
  AmxTest.cpp DotProductsTest.cpp CallingTest.cpp CorpusTest.cpp EngineTest.cpp LoopsTest.cpp
  MemoryTest.cpp SubgroupTest.cpp Support.cpp UnitValuesTest.cpp
  ValuesTest.cpp VulkanTest.cpp)
target_link_libraries(matlens-verify-tests
  PRIVATE matlens-input matlens-lowering matlens-verify GTest::gtest_main)
matlens_use_llvm(matlens-verify-tests)
target_compile_definitions(matlens-verify-tests PRIVATE
  SOURCE_DIR="${PROJECT_SOURCE_DIR}" LLVM_TOOLS_DIR="${LLVM_TOOLS_BINARY_DIR}"
  SPIRV_PREFIX="${MATLENS_SPIRV_PREFIX}")
add_test(NAME verify/unit COMMAND matlens-verify-tests --gtest_filter=-Vulkan.*)
add_test(NAME verify/unit-vulkan COMMAND matlens-verify-tests --gtest_filter=Vulkan.*)
set_tests_properties(verify/unit-vulkan PROPERTIES SKIP_REGULAR_EXPRESSION "SKIPPED")
