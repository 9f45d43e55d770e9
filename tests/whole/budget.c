// Rectangular nests take one pass at any size. Past its budget of steps, the
// counter samples and says so.
// RUN: matlens report %s --target stock --set n=100000 %figures whole.flops | FileCheck %s
#define FOR(i, n) for (long i = 0; i < (n); ++i)

// CHECK-DAG: cube 2000000000000000 <>
void cube(float *c, const float *a, const float *b, long n) {
  FOR(i, n) FOR(k, n) FOR(j, n) c[i * n + j] += a[i * n + k] * b[k * n + j];
}

// Only the borders are unlike: (3n - 2) * n * 2.
// CHECK-DAG: banded 59999600000 <>
void banded(float *y, const float *x, const float *w, long n) {
  FOR(i, n) FOR(u, 3) if (i + u >= 1 && i + u <= n) FOR(j, n) y[i * n + j] += x[(i + u - 1) * n + j] * w[u];
}

// n choose 3 is 1.66662e14.
// CHECK-DAG: tetrahedron 166{{([0-9]{12})}} <sampled:
void tetrahedron(float *y, const float *x, long n) {
  FOR(i, n) FOR(j, i) FOR(k, j) y[k] += x[i * n + k];
}
