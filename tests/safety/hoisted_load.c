// The loop sets *which, through `log`, before it picks a table with it.
// RUN: %runs-at-every-level
// RUN: clang -O2 %with-loops -Rpass=lower-matrix -c %s -o %t.o 2>&1 | grep 'Lowered with'
__attribute__((noinline)) void f(int *log, const int *which, const float *const *tables, int n, float *y) {
  for (int i = 0; i < n; i++) {
    log[i] = 0;
    const float *A = tables[*which];
    float s = 0;
    for (int j = 0; j < n; j++) s += A[j * n + i];
    y[i] = s;
  }
}
int entries[64] = {1 << 30}; float A[64 * 64], y[64]; const float *tables[] = {A};
volatile int n = 64;
int main(void) { for (int i = 0; i < 64 * 64; i++) A[i] = 1; f(entries, entries, tables, n, y); return y[63] != 64; }
