add_executable(matlens-property
  Check.cpp Main.cpp Measure.cpp Operands.cpp Program.cpp Recipe.cpp
  Statements.cpp)
target_link_libraries(matlens-property
  PRIVATE matlens-count matlens-input matlens-run)
matlens_use_llvm(matlens-property)

add_test(NAME property COMMAND matlens-property --count 600)

# LLVM's own pass has faults, so it shows that a failure is found and shrunk.
add_test(NAME property-finds-faults
  COMMAND matlens-property --stock --max-failures 1 --shrink-seconds 3)
set_tests_properties(property-finds-faults PROPERTIES
  PASS_REGULAR_EXPRESSION "wrong value.*shrunk to")
