# The part that a report needs, without LLVM.
add_library(matlens-text STATIC Database.cpp Json.cpp Names.cpp Strings.cpp)
target_link_libraries(matlens-text PUBLIC nlohmann_json::nlohmann_json)

matlens_library(matlens-support SOURCES
  Child.cpp
  Files.cpp
  Isolate.cpp
  MemoryFile.cpp
  Reads.cpp
  Symbols.cpp
  USES matlens-lowering matlens-text)
