// OpenCL leaves a vector access undefined that is not aligned to its whole size.
// RUN: matlens lower %s --target spirv | FileCheck %s --implicit-check-not='{{(load|store) <.*, align (1|2|4|8)(,|$)}}'
// CHECK-COUNT-2: call {{.*}} <16 x i8> @_Z7vload16
// CHECK: call {{.*}} @_Z7vstore8
#include <stdint.h>
typedef int8_t A8 __attribute__((matrix_type(8, 32)));
typedef int8_t B8 __attribute__((matrix_type(32, 16)));
typedef int32_t A32 __attribute__((matrix_type(8, 32)));
typedef int32_t B32 __attribute__((matrix_type(32, 16)));
/* B's columns start 33 bytes apart, and C's 36. */
void odd_strides(int8_t *restrict a, int8_t *restrict b, int32_t *restrict c) {
  A8 x = __builtin_matrix_column_major_load(a, 8, 32, 8);
  B8 y = __builtin_matrix_column_major_load(b, 32, 16, 33);
  __builtin_matrix_column_major_store((A32)x * (B32)y, c, 9);
}
