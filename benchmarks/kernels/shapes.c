// Times the cases that shapes.py lists in cases.inc. For each it checks that
// both builds give the same values, and prints the nanoseconds of a call.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

typedef void Kernel(int m, int n, int k, const void *a, const void *b, void *c);

#define CASE(Name, ...) Kernel matlens_##Name, clang_##Name;
#include "cases.inc"
#undef CASE

enum { BatchNanoseconds = 50000, CaseNanoseconds = 6000000, LeastTurns = 3 };

static double now(void) {
  struct timespec t;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &t);
  return 1e9 * t.tv_sec + t.tv_nsec;
}

struct Call {
  int m, n, k;
  void *a, *b, *c;
};

// One caller for both, so that neither has a better place.
__attribute__((noinline, aligned(64))) static double
timeBatch(Kernel *code, struct Call x, long calls) {
  double start = now();
  for (long left = calls; left > 0; --left)
    code(x.m, x.n, x.k, x.a, x.b, x.c);
  return now() - start;
}

static void race(const char *name, Kernel *both[2], struct Call x,
                 size_t resultBytes) {
  void *first = malloc(resultBytes);
  for (int who = 0; who < 2; ++who) {
    memset(x.c, 0, resultBytes);
    timeBatch(both[who], x, 1);
    if (who == 0)
      memcpy(first, x.c, resultBytes);
  }
  if (memcmp(first, x.c, resultBytes) != 0) {
    fprintf(stderr, "%s: the results differ\n", name);
    exit(1);
  }
  free(first);

  long calls[2] = {1, 1};
  double best[2] = {1e18, 1e18}, start = now();
  for (int who = 0; who < 2; ++who)
    while (timeBatch(both[who], x, calls[who]) < BatchNanoseconds)
      calls[who] *= 2;
  for (int turn = 0; turn < LeastTurns || now() - start < CaseNanoseconds; ++turn)
    for (int who = 0; who < 2; ++who) {
      double each = timeBatch(both[who], x, calls[who]) / calls[who];
      best[who] = each < best[who] ? each : best[who];
    }
  printf("%g %g\n", best[0], best[1]);
}

static void *lines(size_t bytes) { return aligned_alloc(64, bytes / 64 * 64 + 64); }

// Small positive whole numbers, so that every order of summation is exact.
#define CASE(Name, Operand, Sum, M, N, K)                                      \
  {                                                                            \
    size_t results = (size_t)M * (N > 1 ? N : K);                              \
    Operand *a = lines(sizeof(Operand) * M * K);                               \
    Operand *b = lines(sizeof(Operand) * K * N);                               \
    Sum *c = lines(sizeof(Sum) * results);                                     \
    for (int i = 0; i < M * K; ++i)                                            \
      a[i] = 1 + i % 7;                                                        \
    for (int i = 0; i < K * N; ++i)                                            \
      b[i] = 1 + i % 5;                                                        \
    race(#Name, (Kernel *[]){matlens_##Name, clang_##Name},                    \
         (struct Call){M, N, K, a, b, c}, sizeof(Sum) * results);              \
    free(a), free(b), free(c);                                                 \
  }

__attribute__((optnone)) int main(void) {
#include "cases.inc"
}
