// The kernels of the race on clang's matrix types: all of them, or ONLY one.

#ifndef WHO
#define WHO race
#endif

#define MATRIX(T, R, C) typedef T __attribute__((matrix_type(R, C)))
#define TURNED __builtin_matrix_transpose

#define ab(T, M, N, K) *(MN *)c = *(MK *)a * *(KN *)b
#define mv ab
#define abc(T, M, N, K) *(MN *)c = *(MK *)a * *(KN *)b + *(MN *)c
#define abt(T, M, N, K) *(MN *)c = *(MK *)a * TURNED(*(NK *)b)
#define atb(T, M, N, K) *(MN *)c = TURNED(*(KM *)a) * *(KN *)b
#define fpf(T, M, N, K)                                                        \
  *(MN *)c = *(MK *)a * *(KN *)b * TURNED(*(MK *)a) + *(MN *)d

#define JOIN(A, B) A##B
#define NAMED(Who, Name) JOIN(Who, Name)
#define KERNEL(Form, T, M, N, K)                                               \
  void NAMED(WHO, _##Form##_##T##_##M##x##N##x##K)(                            \
      const T *restrict a, const T *restrict b, T *restrict c,                 \
      const T *restrict d) {                                                   \
    MATRIX(T, M, N) MN;                                                        \
    MATRIX(T, M, K) MK;                                                        \
    MATRIX(T, K, M) KM;                                                        \
    MATRIX(T, K, N) KN;                                                        \
    MATRIX(T, N, K) NK;                                                        \
    Form(T, M, N, K);                                                          \
  }

#ifdef ONLY
ONLY
#else
#include "list.inc"
#endif
