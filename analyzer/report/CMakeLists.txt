# No LLVM here: a viewer links this alone.
add_library(matlens-report STATIC Diff.cpp Json.cpp Limits.cpp Match.cpp Merge.cpp Paths.cpp
  Roofline.cpp Summary.cpp Winner.cpp)
target_link_libraries(matlens-report PRIVATE nlohmann_json::nlohmann_json)
