// One function for each way to write a nest. Each is raised whole.

// RUN: matlens report %s --target tiles | FileCheck %s --implicit-check-not="left alone"
// RUN: matlens verify %s --target auto,vector --cpu x86-64-v3 --cases 4
// RUN: matlens verify %s --target tiles --cpu x86-64-v4 --set m=19 --set n=37 --set k=21 --cases 4

// CHECK-COUNT-27: loops are raised

#include <stddef.h>
#include <stdint.h>

#define FOR(I, N) for (int I = 0; I < (N); ++I)

void column_major(size_t m, size_t n, size_t k, const double *A, size_t lda,
                  const double *B, size_t ldb, double *C, size_t ldc) {
  for (size_t j = 0; j < n; ++j)
    for (size_t p = 0; p < k; ++p)
      for (size_t i = 0; i < m; ++i)
        C[i + j * ldc] += A[i + p * lda] * B[p + j * ldb];
}

void sum_outermost(int m, int n, int k, float *restrict C, float *A, float *B) {
  FOR(p, k) FOR(j, n) FOR(i, m) C[i * n + j] -= A[p * m + i] * B[j * k + p];
}

void unsigned_counters(unsigned m, unsigned n, unsigned k, float *C, float *A,
                       float *B) {
  for (unsigned i = 0; i < m; ++i)
    for (unsigned j = 0; j < n; ++j) {
      float s = 0;
      for (unsigned p = 0; p < k; ++p)
        s += A[i * k + p] * B[p * n + j];
      C[i * n + j] = s;
    }
}

void row_is_cleared(int m, int n, int k, float *C, float *A, float *B) {
  FOR(i, m) {
    FOR(j, n) C[i * n + j] = 0;
    FOR(p, k) FOR(j, n) C[i * n + j] += A[i * k + p] * B[p * n + j];
  }
}

void bias_and_relu(int m, int n, int k, float *restrict Y, float *X, float *W,
                   float *bias) {
  FOR(i, m) FOR(j, n) {
    float s = 0;
    FOR(p, k) s += X[i * k + p] * W[j * k + p];
    s += bias[j];
    Y[i * n + j] = s > 0 ? s : 0;
  }
}

void scales_both(int m, int n, int k, float a, float b, float *C, float *A,
                 float *B) {
  FOR(i, m) FOR(j, n) {
    float s = 0;
    FOR(p, k) s += A[i * k + p] * B[p * n + j];
    C[i * n + j] = a * s + b * C[i * n + j];
  }
}

void halves(float C[restrict 16][24], _Float16 A[16][40], _Float16 B[40][24]) {
  FOR(i, 16) FOR(j, 24) {
    float s = 0;
    FOR(p, 40) s += (float)A[i][p] * (float)B[p][j];
    C[i][j] = s;
  }
}

void integers_subtract(int m, int n, int k, int64_t *restrict C, int16_t *A,
                       int16_t *B) {
  FOR(i, m) FOR(j, n) FOR(p, k)
  C[i * n + j] -= (int64_t)A[i * k + p] * B[p * n + j];
}

void three_by_three(double C[3][3], double A[3][3], double B[3][3]) {
  FOR(i, 3) FOR(j, 3) {
    C[i][j] = 0;
    FOR(p, 3) C[i][j] += A[i][p] * B[p][j];
  }
}

void two_by_two(float C[restrict 2][2], float A[2][2], float B[2][2]) {
  FOR(i, 2) FOR(j, 2) FOR(p, 2) C[i][j] += A[i][p] * B[p][j];
}

void square_is_cleared(int n, float *C, float *A, float *B) {
  FOR(i, n) {
    FOR(j, n) C[i * n + j] = 0;
    FOR(p, n) FOR(j, n) C[i * n + j] += A[i * n + p] * B[p * n + j];
  }
}

void four_by_four(float *restrict C, float *A, float *B) {
  FOR(i, 4) {
    FOR(j, 4) C[4 * i + j] = 0;
    FOR(p, 4) FOR(j, 4) C[4 * i + j] += A[4 * i + p] * B[4 * p + j];
  }
}

void column_sums(int m, int n, float *s, float *A) {
  FOR(i, m) FOR(j, n) s[j] += A[i * n + j];
}

void row_minima(int m, int n, int *restrict least, int *A) {
  FOR(i, m) {
    int so_far = A[i * n];
    for (int j = 1; j < n; ++j)
      so_far = A[i * n + j] < so_far ? A[i * n + j] : so_far;
    least[i] = so_far;
  }
}

void row_maxima(int m, int n, float *restrict most, float *A) {
  FOR(i, m) {
    float so_far = -1e30f;
    FOR(j, n) if (A[i * n + j] > so_far) so_far = A[i * n + j];
    most[i] = so_far;
  }
}

void horner(int m, int n, double *restrict y, double *x, double *c) {
  FOR(i, m) {
    double v = 0;
    FOR(j, n) v = v * x[i] + c[j];
    y[i] = v;
  }
}

void integer_matvec(int m, int n, int32_t *restrict y, int8_t *A, int8_t *x) {
  FOR(i, m) {
    int32_t s = 0;
    FOR(j, n) s += A[i * n + j] * x[j];
    y[i] = s;
  }
}

void add_transposed(int m, int n, float *C, float *A, float *B) {
  FOR(i, m) FOR(j, n) C[i * n + j] = A[i * n + j] + B[j * m + i];
}

void outer_product(int m, int n, float *C, float *x, float *y) {
  FOR(i, m) FOR(j, n) C[i * n + j] += x[i] * y[j];
}

void backwards(int m, int n, float *restrict C, float *A) {
  for (int i = m - 1; i >= 0; --i)
    for (int j = n - 1; j >= 0; --j)
      C[i * n + j] = 2 * A[i * n + n - 1 - j];
}

void strided_result(int m, int n, int step, float *y, float *A, float *x) {
  FOR(i, m) {
    float s = 0;
    FOR(j, n) s += A[i * n + j] * x[j];
    y[i * step] = s;
  }
}

void moving_pointers(int m, int n, float *restrict out, const float *in,
                     const float *scale) {
  FOR(i, m) FOR(j, n) *out++ = *in++ * scale[i];
}

void interleaved(int m, int n, float *restrict Z, float *re, float *im) {
  FOR(i, m) FOR(j, n) {
    Z[2 * ((long)i * n + j)] = re[i * n + j];
    Z[2 * ((long)i * n + j) + 1] = im[i * n + j];
  }
}

void difference_of_products(int m, int n, int k, float *restrict C, float *A,
                            float *B, float *D) {
  FOR(i, m) FOR(j, n) {
    float s = 0, t = 0;
    FOR(p, k) {
      s += A[i * k + p] * B[p * n + j];
      t += D[i * k + p] * B[p * n + j];
    }
    C[i * n + j] = s - t;
  }
}

void optional_bias(int m, int n, int k, float *restrict C, float *A, float *B,
                   float *bias, int has_bias) {
  FOR(i, m) FOR(j, n) {
    float s = has_bias ? bias[j] : 0;
    FOR(p, k) s += A[i * k + p] * B[p * n + j];
    C[i * n + j] = s;
  }
}

void stencil(int m, int n, float *restrict out, float *in) {
  for (int i = 1; i < m - 1; ++i)
    FOR(j, n) out[i * n + j] = in[(i - 1) * n + j] + in[(i + 1) * n + j];
}

struct View {
  float *data;
  int rows, columns;
};

void through_structs(struct View *C, struct View *A, struct View *B) {
  FOR(i, C->rows) FOR(j, C->columns) {
    float s = 0;
    FOR(p, A->columns)
    s += A->data[i * A->columns + p] * B->data[p * B->columns + j];
    C->data[i * C->columns + j] = s;
  }
}
