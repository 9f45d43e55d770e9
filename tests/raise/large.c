// Products of several ragged blocks, beside the same source left unoptimized.
// The data are small integers, so every order of summation is exact.

// REQUIRES: x86_64
// RUN: clang -O2 -march=native -fplugin=%plugin -fpass-plugin=%plugin -mllvm -matlens=loops \
// RUN:   -Rpass=lower-matrix-intrinsics %s -o %t 2>&1 | FileCheck %s
// RUN: %t
// RUN: matlens lower %s --emit obj -o %t.o && clang -no-pie %t.o -o %t && %t

// The plugin raises nothing unless it is asked to.
// RUN: clang -O2 -fpass-plugin=%plugin -Rpass=lower-matrix-intrinsics -c %s -o %t.o 2>&1 | count 0

// CHECK-COUNT-4: remark: Lowered with

#include <stdint.h>
#include <string.h>

#define FOR(I, N) for (int I = 0; I < (N); ++I)
enum { Most = 300 * 300 };

#define CHECKED(NAME, IN, OUT, ELEMENT)                                        \
  __attribute__((noinline)) void NAME(int m, int n, int k, OUT *C, IN *A,      \
                                      IN *B) {                                 \
    FOR(i, m) FOR(j, n) { ELEMENT }                                            \
  }                                                                            \
  __attribute__((optnone)) int NAME##_differs(int m, int n, int k) {           \
    static IN A[Most], B[Most];                                                \
    static OUT C[Most], Got[Most];                                             \
    FOR(i, Most) {                                                             \
      A[i] = i * 7 % 23 - 11, B[i] = i * 5 % 19 - 9;                           \
      C[i] = Got[i] = i % 13;                                                  \
    }                                                                          \
    NAME(m, n, k, Got, A, B);                                                  \
    FOR(i, m) FOR(j, n) { ELEMENT }                                            \
    return memcmp(C, Got, sizeof C) != 0;                                      \
  }

CHECKED(adds, float, float, FOR(p, k) C[i * n + j] += A[i * k + p] * B[p * n + j];)
CHECKED(scales, double, double, double s = 0;
        FOR(p, k) s += 3 * A[p * m + i] * B[j * k + p];
        C[i * n + j] = s - 2 * C[i * n + j];)
CHECKED(widens, int8_t, int32_t, int32_t s = j[C + i * n];
        FOR(p, k) s += A[i * k + p] * B[j * k + p];
        C[i * n + j] = s;)
CHECKED(mixes_signs, int8_t, int32_t, int32_t s = 0;
        FOR(p, k) s += (uint8_t)A[i * k + p] * B[p * n + j];
        C[i * n + j] = s;)

__attribute__((optnone)) int main(void) {
  int Sizes[][3] = {{271, 147, 263}, {1, 300, 7}, {30, 1, 29}, {9, 9, 0}, {0, 5, 5}};
  int Wrong = 0;
  FOR(i, 5) {
    int m = Sizes[i][0], n = Sizes[i][1], k = Sizes[i][2];
    Wrong |= adds_differs(m, n, k) | scales_differs(m, n, k) |
             widens_differs(m, n, k) | mixes_signs_differs(m, n, k);
  }
  return Wrong;
}
