add_executable(matlens Arguments.cpp Commands.cpp Main.cpp Settings.cpp)
target_link_libraries(matlens PRIVATE matlens-driver matlens-render CLI11::CLI11)
matlens_use_llvm(matlens)
