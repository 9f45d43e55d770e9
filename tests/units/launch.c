// What a host needs to start a kernel, for each kind of argument.
// REQUIRES: x86_64
// RUN: matlens report %s --target spirv --format json -o %t.json
// RUN: %python -c 'import json, sys; \
// RUN:   launch = json.load(sys.stdin)["functions"][0]["lowerings"][0]["launch"]; \
// RUN:   print(*(launch[key] for key in ("entry", "api", "subgroup_size", "extensions"))); \
// RUN:   [print(*argument.values()) for argument in launch["arguments"]]' < %t.json | FileCheck %s
// CHECK:      layer opencl 16 ['SPV_INTEL_subgroup_matrix_multiply_accumulate']
// CHECK-NEXT: pointer x ptr 0
// CHECK-NEXT: value bias <4 x i32> 16
// CHECK-NEXT: scalar scale i32 4
// CHECK-NEXT: result result <4 x i32> 16
// CHECK-DAG:  global weights [5 x i8] 5 01fe030405
// CHECK-DAG:  global calls i32 4 {{$}}
// CHECK-NEXT: scratch scratch i8

// RUN: matlens report %s --target spirv-khr --subgroup-size 64 | FileCheck %s --check-prefix=VULKAN
// VULKAN: kernel layer for vulkan: one workgroup of 64 lanes, with SPV_KHR_cooperative_matrix
// RUN: matlens verify %s --target spirv --cases 4
// RUN: %if spirv-tools %{ matlens verify %s --target spirv-khr --cases 4 %}
typedef signed char bytes __attribute__((matrix_type(2, 2)));
typedef int sums __attribute__((matrix_type(2, 2)));

const signed char weights[] = {1, -2, 3, 4, 5};
int calls;

sums layer(const bytes *x, sums bias, int scale) {
  bytes w = __builtin_matrix_column_major_load(weights + (++calls & 1), 2, 2, 2);
  return (sums)w * (sums)*x * scale + bias;
}
