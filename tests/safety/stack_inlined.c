// Four products in one function take no more stack than one, and the frame holds none of it.
// RUN: %runs-at-every-level
// RUN: clang -O3 -march=native %with-loops -Werror -Wframe-larger-than=4096 -c %s -o %t.o
#include <pthread.h>
#include <stdio.h>
#define NEST(X, W) for (int r = 0; r < n; r++) for (int p = 0; p < n; p++) for (int c = 0; c < n; c++) y[r * n + c] += a * X * W
__attribute__((noinline)) void product(int mode, float *y, const float *x, const float *w, float a, int n) {
  if (mode == 0) NEST(x[r * n + p], w[p * n + c]);
  else if (mode == 1) NEST(x[p * n + r], w[p * n + c]);
  else if (mode == 2) NEST(x[r * n + p], w[c * n + p]);
  else NEST(x[p * n + r], w[c * n + p]);
}
float y[64], x[64], w[64];
static void *work(void *p) { product(0, y, x, w, 1, 8); return p; }
int main(void) { pthread_attr_t at; pthread_t t; pthread_attr_init(&at); pthread_attr_setstacksize(&at, 64 << 10);
  pthread_create(&t, &at, work, 0); pthread_join(t, 0); puts("done"); }
