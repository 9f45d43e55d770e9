add_executable(matlens-run-tests 
  CallingTest.cpp CorpusTest.cpp EngineTest.cpp MemoryTest.cpp Support.cpp
  ValuesTest.cpp)
target_link_libraries(matlens-run-tests
  PRIVATE matlens-input matlens-lowering matlens-run GTest::gtest_main)
matlens_use_llvm(matlens-run-tests)
target_compile_definitions(matlens-run-tests PRIVATE
  SOURCE_DIR="${PROJECT_SOURCE_DIR}" LLVM_TOOLS_DIR="${LLVM_TOOLS_BINARY_DIR}")
add_test(NAME run COMMAND matlens-run-tests)
