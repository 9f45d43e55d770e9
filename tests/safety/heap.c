// Only a big product asks the heap. It gives back what it got, leaves errno alone, and is
// right without it too. Under `no-heap`, and in a freestanding build, nothing is asked.
// DEFINE: %{build} = clang -O2 -march=native %with-loops -Wl,--wrap=malloc,--wrap=free %s -o %t
// RUN: %{build} && %t | FileCheck %s
// CHECK:      small: 0 asked, 0 held, 0 wrong, errno 0
// CHECK-NEXT: big: 2 asked, 0 held, 0 wrong, errno 0
// CHECK-NEXT: failing: 2 asked, 0 held, 0 wrong, errno 0
// RUN: %{build} -mllvm -matlens=no-heap && %t | FileCheck %s --check-prefix=NONE
// RUN: %{build} -ffreestanding && %t | FileCheck %s --check-prefix=NONE
// NONE-COUNT-3: 0 asked, 0 held, 0 wrong, errno 0
// RUN: matlens lower %s --function '*_size' | grep 'call.*@malloc'
// RUN: matlens lower %s --function '*_size' --no-heap | not grep '@malloc'

// The counts are for a heap that has room, and rest on no assumption.
// RUN: matlens report %s --function fixed_size | FileCheck %s --check-prefix=REPORT --implicit-check-not=assumed
// REPORT: 20,577,000
// REPORT: buffers come from the heap
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

enum { M = 300, N = 361, K = 190 };
#define PRODUCT(M, N, K) \
  for (int i = 0; i < M; i++) for (int j = 0; j < N; j++) { \
    float s = 0; \
    for (int p = 0; p < K; p++) s += a[i * K + p] * b[p * N + j]; \
    c[i * N + j] = s; \
  }
__attribute__((noinline)) void fixed_size(float *restrict c, const float *a, const float *b) { PRODUCT(M, N, K) }
__attribute__((noinline)) void any_size(int m, int n, int k, float *restrict c, const float *a, const float *b) { PRODUCT(m, n, k) }

volatile int asked, held, fails;
void *__real_malloc(size_t), __real_free(void *);
void *__wrap_malloc(size_t bytes) { return ++asked, errno = ENOMEM, fails ? NULL : (++held, __real_malloc(bytes)); }
void __wrap_free(void *memory) { --held, __real_free(memory); }

float a[M * K], b[K * N], c[M * N];

__attribute__((annotate("matlens-off"))) static int wrong(int m, int n, int k) {
  int count = 0;
  for (int i = 0; i < m * n; i++) {
    for (int p = 0; p < k; p++) c[i] -= a[i / n * k + p] * b[p * n + i % n];
    count += c[i] != 0;
  }
  return count;
}

static void run(const char *name, volatile int m, volatile int n, volatile int k) {
  *(volatile int *)&errno = asked = 0;
  any_size(m, n, k, c, a, b);
  int faults = wrong(m, n, k);
  if (m == M)
    fixed_size(c, a, b), faults += wrong(M, N, K);
  printf("%s: %d asked, %d held, %d wrong, errno %d\n", name, asked, held, faults, *(volatile int *)&errno);
}

int main(void) {
  for (int i = 0; i < M * K; i++) a[i] = i % 7 - 3;
  for (int i = 0; i < K * N; i++) b[i] = i % 11 - 5;
  run("small", 81, 79, 80);
  run("big", M, N, K);
  fails = 1;
  run("failing", M, N, K);
  return 0;
}
