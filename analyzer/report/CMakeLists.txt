# No LLVM here: a viewer links this alone.
add_library(matlens-report STATIC Json.cpp Paths.cpp)
target_link_libraries(matlens-report PRIVATE nlohmann_json::nlohmann_json)
