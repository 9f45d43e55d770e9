# An OpenCL runtime for x86-64 CPUs, which runs the binaries of target `spirv`;
# `./dev test` creates it in .env-opencl. It comes under Intel's own licence.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - intel-opencl-rt
