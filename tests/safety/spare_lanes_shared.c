// The optimizer must not take the spare lanes back where both operands got theirs alike.
// RUN: for level in -O1 -O2 '-O2 -march=native' '-O2 -march=native -ffp-contract=off'; do \
// RUN:   clang $level -fenable-matrix %with-loops -mllvm -matlens=target=tiles %s -lm -o %t && %t || exit 1; done
#define _GNU_SOURCE
#include <fenv.h>
#include <math.h>

#define LOAD(from, rows, columns) __builtin_matrix_column_major_load(from, rows, columns, rows)
__attribute__((noinline)) void product(float *restrict c, float *restrict a, float *restrict b) {
  __builtin_matrix_column_major_store(LOAD(a, 4, 4) * LOAD(b, 4, 6), c, 4);
}

float a[24], b[24], c[24];
int main(void) {
  for (int i = 0; i < 24; i++) a[i] = b[i] = INFINITY;
  feenableexcept(FE_INVALID);
  product(c, a, b);
  return c[23] != INFINITY;
}
