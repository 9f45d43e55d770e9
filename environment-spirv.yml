# What checks and runs the SPIR-V targets; `./dev test` creates it in .env-spirv.
# It stands apart because lavapipe brings an LLVM of its own.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - libvulkan-headers
  - mesa-lavapipe
  - spirv-tools
