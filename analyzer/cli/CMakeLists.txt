add_executable(matlens Arguments.cpp BaselineFile.cpp Commands.cpp Formats.cpp Gate.cpp Main.cpp Manual.cpp
  Output.cpp Remarks.cpp Settings.cpp)
target_link_libraries(matlens PRIVATE matlens-driver CLI11::CLI11)
matlens_use_llvm(matlens)

add_custom_command(TARGET matlens POST_BUILD BYPRODUCTS ${PROJECT_BINARY_DIR}/matlens.1
  COMMAND matlens --man > ${PROJECT_BINARY_DIR}/matlens.1)
