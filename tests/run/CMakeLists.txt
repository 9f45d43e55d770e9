add_executable(matlens-run-tests
  AmxTest.cpp CallingTest.cpp CorpusTest.cpp EngineTest.cpp LoopsTest.cpp
  MemoryTest.cpp SubgroupTest.cpp Support.cpp UnitValuesTest.cpp
  ValuesTest.cpp VulkanTest.cpp)
target_link_libraries(matlens-run-tests
  PRIVATE matlens-input matlens-lowering matlens-run GTest::gtest_main)
matlens_use_llvm(matlens-run-tests)
target_compile_definitions(matlens-run-tests PRIVATE
  SOURCE_DIR="${PROJECT_SOURCE_DIR}" LLVM_TOOLS_DIR="${LLVM_TOOLS_BINARY_DIR}"
  SPIRV_PREFIX="${MATLENS_SPIRV_PREFIX}")
add_test(NAME run COMMAND matlens-run-tests --gtest_filter=-Vulkan.*)
add_test(NAME run-vulkan COMMAND matlens-run-tests --gtest_filter=Vulkan.*)
set_tests_properties(run-vulkan PROPERTIES SKIP_REGULAR_EXPRESSION "SKIPPED")
