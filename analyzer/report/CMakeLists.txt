# No LLVM here: a viewer links this alone.
add_library(matlens-report STATIC Diff.cpp Json.cpp Limits.cpp Match.cpp Merge.cpp Paths.cpp
  Roofline.cpp Strings.cpp Summary.cpp Winner.cpp)
target_link_libraries(matlens-report PRIVATE nlohmann_json::nlohmann_json)
matlens_library(matlens-gate SOURCES Baseline.cpp Recorded.cpp Rules.cpp Update.cpp
  USES matlens-input)
