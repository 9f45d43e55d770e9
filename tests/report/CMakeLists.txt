add_executable(matlens-report-tests DiffTest.cpp FiguresTest.cpp JsonTest.cpp LimitsTest.cpp
  MatchTest.cpp MergeTest.cpp NamesTest.cpp)
target_link_libraries(matlens-report-tests PRIVATE matlens-report GTest::gtest_main)
target_compile_options(matlens-report-tests PRIVATE -O0)
target_precompile_headers(matlens-report-tests PRIVATE <gtest/gtest.h>)
add_test(NAME report COMMAND matlens-report-tests)
