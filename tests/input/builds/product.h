// An N x N product in plain loops, which takes N * N * N multiply-adds.
#define PRODUCT(name)                                                          \
  void name(const float *__restrict a, const float *__restrict b,              \
            float *__restrict c) {                                             \
    for (int i = 0; i < N; i++)                                                \
      for (int j = 0; j < N; j++) {                                            \
        float sum = 0;                                                         \
        for (int k = 0; k < N; k++)                                            \
          sum += a[i * N + k] * b[k * N + j];                                  \
        c[i * N + j] = sum;                                                    \
      }                                                                        \
  }
