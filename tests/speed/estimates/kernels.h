#define MATRIX(NAME, T, R, C) typedef T NAME __attribute__((matrix_type(R, C)))
MATRIX(m4, float, 4, 4);
MATRIX(m12, double, 12, 12);
MATRIX(m48, float, 48, 48);
float sinf(float);

void small(m4 *restrict c, const m4 *a, const m4 *b) { *c = *a * *b; }

// Target vector holds all three matrices in registers, which are too few.
void crowded(m12 *restrict c, const m12 *a, const m12 *b) { *c = *a * *b; }

void repeated(m4 *restrict c, const m4 *a, const float *angle, long n) {
  long i = 0;
#pragma nounroll
  do
    c[i] = a[i] * a[i] * sinf(angle[i]);
  while (++i != n);
}

void large(m48 *restrict c, const m48 *a, const m48 *b) { *c = *a * *b; }

void checked(m48 *c, const m48 *a, const m48 *b) { *c = *a * *b; }

MATRIX(d4, double, 4, 4);
void turned(d4 *restrict c, const d4 *a, const d4 *b) {
  *c = __builtin_matrix_transpose(*a) * *b;
}
