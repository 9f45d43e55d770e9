// RUN: matlens lower %s %avx2 --target tiles --print-after graph --print-after rewrites --print-after plan -o %t.ll 2>&1 | FileCheck %s
// Printing changes nothing.
// RUN: matlens lower %s %avx2 --target tiles 2>&1 | diff %t.ll -
// RUN: %exits 2 matlens lower %s --print-after all

typedef float m __attribute__((matrix_type(8, 8)));
typedef float v __attribute__((matrix_type(8, 1)));

// The rewrites make two products with a vector of the one with a matrix.
__attribute__((noinline)) void chain(v *restrict y, const m *a, const m *b, const v *x) {
#pragma clang fp reassociate(on)
  *y = *a * *b * *x;
}
// CHECK-LABEL: chain, after graph:
// CHECK: %[[A:[0-9]+]] = load 8x8 float at a ; line 12
// CHECK: multiply 8x8 float %[[A]]
// CHECK-LABEL: chain, after rewrites:
// CHECK-NOT: multiply 8x8
// CHECK-COUNT-2: multiply 8x1
// CHECK-LABEL: chain, after plan:
// CHECK: %[[Y:[0-9]+]] = store 8x1 float
// CHECK: region %[[Y]]: outer product, 8x1 at a time, sums
