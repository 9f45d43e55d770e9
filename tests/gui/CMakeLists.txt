find_package(Qt6 REQUIRED COMPONENTS Widgets Concurrent Svg Test)
set(CMAKE_AUTOMOC ON)

foreach(part Agreement Model Project Window)
  string(TOLOWER ${part} name)
  matlens_app_program(matlens-gui-${name}-tests ${part}Test.cpp)
  target_link_libraries(matlens-gui-${name}-tests PRIVATE Qt6::Test)
  add_test(NAME gui/${name} COMMAND matlens-gui-${name}-tests -platform offscreen)
  set_tests_properties(gui/${name} PROPERTIES ENVIRONMENT
    "MATLENS_CACHE=${PROJECT_BINARY_DIR}/tests/cache;MATLENS_CACHE_MIB=200")
endforeach()
target_compile_definitions(matlens-gui-project-tests PRIVATE
  CLANG="${MATLENS_CLANG}" PROFDATA="${LLVM_TOOLS_BINARY_DIR}/llvm-profdata"
  SOURCE_DIR="${PROJECT_SOURCE_DIR}")
