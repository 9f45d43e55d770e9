# For machines whose apt has no LLVM 22; `./dev` creates it in .env.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - benchmark
  - ccache
  - clang=22
  - clang-format-22
  - clang-tools=22
  - clangxx=22
  - cli11
  - cmake>=3.25
  - compiler-rt=22
  - gmock
  - graphviz
  - gtest
  - jsonschema
  - libxml2-devel
  - lit
  - lld=22
  - llvmdev=22
  - ninja
  - nlohmann_json
  - qt6-main
  - shellcheck
  - zlib
  - zstd
