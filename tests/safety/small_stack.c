// A 2x2 product of run-time size on a thread with the least stack that there is.
// RUN: %runs-at-every-level
// RUN: %t | grep -x '19 22 43 50'
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
__attribute__((noinline)) void product(int n, const float *restrict a, const float *restrict b, float *restrict c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      float t = 0;
      for (int k = 0; k < n; k++) t += a[i * n + k] * b[k * n + j];
      c[i * n + j] = t;
    }
}
float a[4] = {1, 2, 3, 4}, b[4] = {5, 6, 7, 8}, c[4];
volatile int size = 2;
static void *run(void *p) { product(size, a, b, c); return p; }
int main(void) {
  pthread_attr_t at; pthread_t h;
  pthread_attr_init(&at); pthread_attr_setstacksize(&at, PTHREAD_STACK_MIN);
  pthread_create(&h, &at, run, 0); pthread_join(h, 0);
  printf("%g %g %g %g\n", c[0], c[1], c[2], c[3]);
}
