// A power by recursion, 100 levels deep.
// RUN: %runs-at-every-level
__attribute__((noinline)) void power(int n, int e, const double *A, double *out) {
  if (e == 1) { for (int i = 0; i < n * n; i++) out[i] = A[i]; return; }
  double *prev = out + n * n;
  power(n, e - 1, A, prev);
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double s = 0;
      for (int p = 0; p < n; p++) s += prev[i * n + p] * A[p * n + j];
      out[i * n + j] = s;
    }
}
double A[4] = {1, 1, 0, 1}, out[4 * 100];
volatile int size = 2, exponent = 100;
int main(void) { power(size, exponent, A, out); return out[1] != 100; }
