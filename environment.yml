# For machines whose apt has no LLVM 22; `./dev` creates it in .env. It builds the
# command line, and `./dev` adds what the app, the tests and the benchmarks need.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - ccache
  - clang=22
  - clangdev=22
  - clangxx=22
  - cli11
  - cmake>=3.25
  - libxml2-devel
  - lld=22
  - llvmdev=22
  - ninja
  - nlohmann_json
  - zlib
  - zstd
