// LLVM does not rotate loops at -Oz, so the nest's exit is the head of the loop around it.
// RUN: %runs-at-every-level
// RUN: clang -Oz %with-loops -mllvm -matlens=target=tiles -Rpass=lower-matrix -c %s -o %t.o 2>&1 | grep 'Lowered with'
// RUN: matlens verify %s --function f --cases 4 -- -Oz | grep '3 ok'
__attribute__((noinline)) void f(float *restrict y, const float *restrict A, const float *restrict x, volatile int *done) {
  for (int b = 4; b-- > 0;) {
    *done = b;
    for (int i = 0; i < 20; i++) {
      float s = 0;
      for (int p = 0; p < 20; p++) s += A[i * 20 + p] * x[b * 20 + p];
      y[b * 20 + i] = s;
    }
  }
}
float y[80], A[400], x[80]; int done;
int main(void) {
  for (int i = 0; i < 400; i++) A[i] = 1;
  for (int i = 0; i < 80; i++) x[i] = i / 20 + 1;
  f(y, A, x, &done);
  for (int i = 0; i < 80; i++) if (y[i] != 20 * (i / 20 + 1)) return 1;
  return 0;
}
