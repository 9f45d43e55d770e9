find_package(Qt6 REQUIRED COMPONENTS Widgets Concurrent Svg Test)
set(CMAKE_AUTOMOC ON)

foreach(part Agreement Model Window)
  string(TOLOWER ${part} name)
  matlens_app_program(matlens-gui-${name}-tests ${part}Test.cpp)
  target_link_libraries(matlens-gui-${name}-tests PRIVATE Qt6::Test)
  add_test(NAME gui/${name} COMMAND matlens-gui-${name}-tests -platform offscreen)
endforeach()
