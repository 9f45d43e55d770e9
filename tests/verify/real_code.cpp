// Forms that libraries are written in.
// REQUIRES: x86_64
// RUN: ulimit -v 8000000 && matlens verify %s --target auto --cases 8 -- -Wno-vla -msse3 | FileCheck %s
// CHECK: 8 ok, 0 wrong, 0 not run
// RUN: matlens verify %s --target auto --cases 8 --function with_avx -- -Wno-vla -mavx2 | grep '1 ok'
#include <immintrin.h>
#include <vector>

#define TIMES(y, A, x, m, n) \
  for (int i = 0; i < (m); i++) { \
    float s = 0; \
    for (int k = 0; k < (n); k++) s += (A)[i * (n) + k] * (x)[k]; \
    (y)[i] = s; \
  }

struct Matrix { unsigned short rows, columns; float *data; };
int consistent(const Matrix *a, const Matrix *b, Matrix *c) {
  if (a->columns != b->rows || a->rows != c->rows || b->columns != c->columns)
    return -1;
  for (int i = 0; i < a->rows; i++)
    for (int j = 0; j < b->columns; j++) {
      float s = 0;
      for (int k = 0; k < a->columns; k++) s += a->data[i * a->columns + k] * b->data[k * b->columns + j];
      c->data[i * c->columns + j] = s;
    }
  return 0;
}

struct Shape { int rows, columns; };
void by_value(Shape of, float *y, const float *A, const float *x) { TIMES(y, A, x, of.rows, of.columns) }

void with_vectors(std::vector<float> &y, const std::vector<float> &A, const std::vector<float> &x) {
  int m = y.size(), n = x.size();
  TIMES(y, A, x, m, n)
}

void with_pointers(float *y, const float *A, const float *first, const float *last, int m) {
  for (int i = 0; i != m; i++) {
    float s = 0;
    const float *row = A + i * 64;
    for (const float *x = first; x != last; x++) s += *row++ * *x;
    y[i] = s;
  }
}

void unequal(float *y, const float *A, const float *x, long n) {
  for (long i = 1; i != n; i++) {
    float s = 0;
    for (long k = 0; k != n; k += 2) s += A[i * n + k] * x[k];
    y[i] = s;
  }
}

void with_array(float *y, const float *A, const float *x, int n, int steps) {
  for (int step = 0; step < steps % 3; step++) {
    float hidden[n];
    TIMES(hidden, A, x, n, n)
    TIMES(y + step * n, A, hidden, n, n)
  }
}

void with_fixed_array(float *y, const float *A, const float *x, bool twice) {
  int n = 20;
  if (twice) {
    float hidden[n];
    TIMES(hidden, A, x, n, n)
    TIMES(y, A, hidden, n, n)
  }
}

void with_sse(float *y, const float *A, const float *x, const float *limits) {
  TIMES(y, A, x, 20, 20)
  __m128 v = _mm_max_ps(_mm_loadu_ps(limits), _mm_rcp_ps(_mm_loadu_ps(x)));
  _mm_storeu_ps(y + 20, _mm_hadd_ps(v, v));
}

#ifdef __AVX2__
void with_avx(float *y, const float *A, const float *x, const __m256i *picks) {
  TIMES(y, A, x, 20, 20)
  __m256i which = _mm256_loadu_si256(picks), mask = _mm256_loadu_si256(picks + 1);
  __m256 v = _mm256_add_ps(_mm256_i32gather_ps(A, which, 4), _mm256_maskload_ps(x, mask));
  _mm256_maskstore_ps(y + 20, mask, _mm256_permutevar8x32_ps(v, which));
}
#endif
