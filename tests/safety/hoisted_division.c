// The loop sets *width, through `counts`, before it divides by it.
// RUN: %runs-at-every-level
// RUN: clang -O2 %with-loops -Rpass=lower-matrix -c %s -o %t.o 2>&1 | grep 'Lowered with'
__attribute__((noinline)) void f(int *counts, const int *width, int total, int m, const float *A, float *y) {
  for (int i = 0; i < m; i++) {
    counts[i] = 2;
    float s = 0;
    for (int j = 0; j < total / *width; j++) s += A[j * 64 + i];
    y[i] = s;
  }
}
int counts[64]; float A[64 * 64], y[64];
volatile int m = 64;
int main(void) {
  for (int i = 0; i < 64 * 64; i++) A[i] = 1;
  f(counts, counts, 2 * m, m, A, y);
  return y[63] != 64;
}
