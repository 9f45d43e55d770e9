// LLVM's SPIR-V back end turns `sitofp i1` into +1, so it must never see one.
// RUN: matlens lower %s --target spirv | FileCheck %s --implicit-check-not='tofp i1'
// CHECK: select i1 %{{.*}}, float -1.0
#include <stdint.h>
typedef int32_t A __attribute__((matrix_type(2, 2)));
void sign(int8_t *restrict a, int32_t *restrict c, float *restrict x, float *restrict z) {
  __builtin_matrix_column_major_store(
      (A)__builtin_matrix_column_major_load(a, 2, 2, 2) *
      (A)__builtin_matrix_column_major_load(a + 4, 2, 2, 2), c, 2);
  z[0] = -(x[0] < 100);
}
