// Spilled registers count towards the 4 KiB that a frame may grow by. Each of these has
// many values that LLVM would move in front of a loop, or compute all at once.
// DEFINE: %{fits} = clang --target=x86_64-linux-gnu -ffp-contract=off %with-loops -Werror -Wframe-larger-than=4096 -c %s -o %t.o
// RUN: %{fits} -O2 -march=znver5
// RUN: %{fits} -Os -march=znver5 -mllvm -matlens=target=tiles
// RUN: %{fits} -Os -march=x86-64-v3 -mllvm -matlens=target=vector
#define FOR(i, n) for (long i = 0; i < n; i++)

void invariant_operands(float *restrict c, const float *a, const float *b, int batch) {
  FOR(step, batch) {
    FOR(p, 11) FOR(j, 19) FOR(i, 10) c[(step * 10 + i) * 19 + j] += a[i * 13 + p] * b[p * 25 + j];
    __asm__ volatile("");
  }
}

void bytes(unsigned char *restrict c, const unsigned char *a, const unsigned char *b, long n, long ld) {
  FOR(p, 6) FOR(j, n) FOR(i, 257) c[i * n + j] += a[i * 6 + p] * b[p * ld + j];
}

void short_rows(float *restrict y, const float *a, const float *x) {
  FOR(i, 264) {
    y[i] = 0;
    FOR(p, 5) y[i] += a[i * 5 + p] * x[p];
  }
}

void many_sums(double *restrict c, const double *a, const double *b) {
  FOR(p, 13) FOR(j, 20) FOR(i, 9) c[j * 15 + i] += 2 * a[i * 13 + p] * b[j * 13 + p];
}
