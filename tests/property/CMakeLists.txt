add_executable(matlens-property
  Check.cpp Main.cpp Measure.cpp NestForms.cpp NestWriter.cpp Operands.cpp
  Program.cpp Recipe.cpp Rules.cpp Statements.cpp)
target_link_libraries(matlens-property PRIVATE matlens-driver)
matlens_use_llvm(matlens-property)

add_test(NAME property COMMAND matlens-property --targets vector,tiles,auto --count 450)
add_test(NAME property-amx COMMAND matlens-property --targets amx --count 100)
add_test(NAME property-nests
  COMMAND matlens-property --nests --targets tiles,auto,amx --count 90)
# tests/units/property.test has the SPIR-V targets, which need more tools.

# LLVM's own pass has faults, so it shows that a failure is found and shrunk.
add_test(NAME property-finds-faults
  COMMAND matlens-property --stock --max-failures 1 --shrink-seconds 3)
set_tests_properties(property-finds-faults PROPERTIES
  PASS_REGULAR_EXPRESSION "wrong value.*shrunk to")
