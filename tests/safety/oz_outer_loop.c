// The same with run-time sizes, and in a function that is small by attribute.
// RUN: %runs-at-every-level
// RUN: clang -Oz %with-loops -mllvm -matlens=target=tiles -Rpass=lower-matrix -c %s -o %t.o 2>&1 | grep 'Lowered with'
// RUN: clang -O2 -DMINSIZE %with-loops -Xclang -llvm-verify-each %s -o %t && %t
#include <stdio.h>
#ifdef MINSIZE
__attribute__((minsize))
#endif
__attribute__((noinline)) void f(float *y, const float *A, const float *x, int batch, int m, int k) {
  for (int b = batch; b-- > 0;) {
    puts("next");
    for (int i = 0; i < m; i++) {
      float s = 0;
      for (int p = 0; p < k; p++) s += A[i * k + p] * x[b * k + p];
      y[b * m + i] = s;
    }
  }
}
float y[4 * 20], A[20 * 20], x[4 * 20];
int main(void) {
  for (int i = 0; i < 400; i++) A[i] = 1;
  for (int i = 0; i < 80; i++) x[i] = i / 20 + 1;
  f(y, A, x, 4, 20, 20);
  for (int i = 0; i < 80; i++) if (y[i] != 20 * (i / 20 + 1)) return printf("y[%d] = %g\n", i, y[i]), 1;
  return 0;
}
