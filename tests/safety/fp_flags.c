// No operation here is invalid or divides by zero, so trapping on those must not fire.
// RUN: %runs-at-every-level
// RUN: clang -O2 %with-loops -Rpass=lower-matrix -c %s -o %t.o 2>&1 | grep 'Lowered with'
#define _GNU_SOURCE
#include <fenv.h>
__attribute__((noinline)) void f(int m, int n, const float *restrict A, const float *restrict B, float *restrict C) {
  for (int i = 0; i < m; i++) for (int j = 0; j < n; j++) C[i * n + j] = A[j * m + i] / B[i * n + j];
}
float A[40 * 40], B[40 * 40], C[40 * 40]; volatile int size = 19;
int main(void) { for (int i = 0; i < 1600; i++) A[i] = B[i] = 1; feenableexcept(FE_INVALID | FE_DIVBYZERO); f(size, size, A, B, C); return C[0] != 1; }
