// Short columns share a register, and odd strips move under a mask.

// REQUIRES: x86_64
// RUN: matlens verify %s --target tiles --cpu znver5 --cases 3
// RUN: matlens verify %s --target tiles --cpu haswell --cases 3 --contract
// RUN: matlens report %s --cpu znver5 --contract --function plain_float_4_4_4 | FileCheck %s
// RUN: matlens report %s --cpu znver5 --contract --function plain_double_7_2_3 | FileCheck %s --check-prefix=MASKED

// All 16 sums fill one register, so each k takes one multiply-add.
// CHECK: 1 stores, 4 compute
// CHECK: with 4 columns in a register

// Each element moves once: 8 * (21 + 6) bytes in, and 8 * 14 out.
// MASKED: plain_double_7_2_3 {{.* 216 +112 +42$}}

#define MATRIX(T, R, C) typedef T __attribute__((matrix_type(R, C)))
#define TURNED __builtin_matrix_transpose
#define KERNEL(NAME, T, M, N, K, BODY)                                         \
  void NAME##_##T##_##M##_##N##_##K(T *restrict c, T *a, T *b, long ld) {      \
    MATRIX(T, M, N) MN;                                                        \
    MATRIX(T, M, K) MK;                                                        \
    MATRIX(T, K, M) KM;                                                        \
    MATRIX(T, K, N) KN;                                                        \
    MATRIX(T, N, K) NK;                                                        \
    MATRIX(T, N, N) NN;                                                        \
    BODY;                                                                      \
  }
#define FORMS(T, M, N, K)                                                      \
  KERNEL(plain, T, M, N, K, *(MN *)c = *(MK *)a * *(KN *)b)                    \
  KERNEL(turned, T, M, N, K, *(MN *)c += TURNED(*(KM *)a) * *(KN *)b)          \
  KERNEL(chain, T, M, N, K,                                                    \
         *(MN *)c = *(MK *)a * TURNED(*(NK *)b) * *(NN *)(b + N * K))                    \
  KERNEL(gaps, T, M, N, K,                                                     \
         __builtin_matrix_column_major_store(                                  \
             __builtin_matrix_column_major_load(a, M, K, ld) *                 \
                 __builtin_matrix_column_major_load(b, K, N, K + 1),           \
             c, M + 2))                                                        \
  KERNEL(                                                                      \
      loops, T, M, N, K, for (int j = 0; j < N; ++j) for (int i = 0; i < M; ++i) \
      for (int k = 0; k < K; ++k) c[j * M + i] += a[k * M + i] * b[j * K + k])

FORMS(float, 4, 4, 4)
FORMS(float, 3, 7, 11)
FORMS(float, 20, 9, 18)
FORMS(double, 7, 2, 3)
FORMS(double, 9, 13, 5)
FORMS(unsigned, 2, 41, 3)
