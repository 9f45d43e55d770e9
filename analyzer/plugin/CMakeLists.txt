add_library(matlens-plugin MODULE Pass.cpp Plugin.cpp)
set_target_properties(matlens-plugin PROPERTIES PREFIX "")
target_link_libraries(matlens-plugin PRIVATE matlens-count matlens-pass matlens-render)
matlens_use_llvm(matlens-plugin)
