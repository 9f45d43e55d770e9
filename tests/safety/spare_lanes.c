// Infinities in the data are no exception, but times a zero in a spare lane they would be.
// Nor may a division that a test guards be done without that test.
// Under auto some of these stay as they are, and LLVM's own code does raise an exception.
// RUN: for level in -O1 -O2 '-O3 -march=native' -Os -Oz; do for target in vector tiles; do \
// RUN:   clang $level %with-loops -mllvm -matlens=target=$target %s -lm -o %t && %t || exit 1; done; done
#define _GNU_SOURCE
#include <fenv.h>
#include <math.h>

#define PRODUCT(name, M, N, K) \
  __attribute__((noinline)) void name(int n, float *restrict c, const float *a, const float *b) { \
    for (int i = 0; i < M; i++) for (int j = 0; j < N; j++) { \
      float s = 0; \
      for (int k = 0; k < K; k++) s += a[i * K + k] * b[k * N + j]; \
      c[i * N + j] = s; \
    } \
  }
PRODUCT(three, 3, 3, 3)
PRODUCT(two, 5, 2, 9)
PRODUCT(seven, 6, 7, 5)
PRODUCT(any, n, n, n)

__attribute__((noinline)) void guarded(int n, float *restrict c, const float *a, const float *b) {
  for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) {
    float x = a[j * n + i], y = b[i * n + j];
    c[i * n + j] = y != 0 ? x / y : 0;
  }
}

float a[400], b[400], c[400];
volatile int size = 19;
int main(void) {
  for (int i = 0; i < 400; i++) a[i] = b[i] = INFINITY;
  feenableexcept(FE_INVALID | FE_DIVBYZERO);
  three(0, c, a, b), two(0, c, a, b), seven(0, c, a, b), any(size, c, a, b);
  return c[0] != INFINITY;
}

// RUN: clang -O2 %with-loops -Rpass-missed=lower-matrix -c %s -o %t.o 2>&1 | FileCheck %s
// CHECK: the operation at line 26 is guarded by a test of the data
