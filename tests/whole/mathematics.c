// The arithmetic of a call is what the formula says, whether or not the engine
// understands the code, and on every CPU. A sum in vectors would add a few.
// RUN: flops() { matlens report %s --set m=16 --set n=24 --set k=40 "$@" -- -fopenmp -fno-vectorize; }
// RUN: for target in stock auto; do \
// RUN:   flops --target $target %avx2 -o %t.json && matlens report %t.json %figures whole.flops whole.int_ops | FileCheck %s --implicit-check-not=outlined || exit 1; done
// RUN: for cpu in 'thumbv7em-none-eabihf --cpu cortex-m4' 'thumbv7em-none-eabihf --cpu cortex-m7' 'armv7a-none-eabihf --cpu cortex-a9' \
// RUN:   riscv32-unknown-elf i686-linux-gnu wasm32 aarch64-linux-gnu; do \
// RUN:   flops --triple $cpu -o %t.json && matlens report %t.json %figures whole.flops whole.int_ops | FileCheck %s || exit 1; done
#define FOR(i, n) for (int i = 0; i < (n); ++i)

// 2 * 16 * 24 * 40, in each of the ways to write it.
// CHECK-DAG: plain 30720 0 <>
void plain(float *c, const float *a, const float *b, int m, int n, int k) {
  FOR(i, m) FOR(p, k) FOR(j, n) c[i * n + j] += a[i * k + p] * b[p * n + j];
}

// CHECK-DAG: in_blocks 30720 0 <>
void in_blocks(float *c, const float *a, const float *b, int m, int n, int k) {
  for (int top = 0; top < m; top += 7)
    FOR(j, n) for (int i = top; i < top + 7 && i < m; ++i)
      FOR(p, k) c[i * n + j] += a[i * k + p] * b[j * k + p];
}

// CHECK-DAG: counting_down 30720 0 <>
void counting_down(float *c, const float *a, const float *b, unsigned short m, unsigned short n, unsigned short k) {
  do {
    unsigned short columns = n;
    do {
      float sum = 0;
      for (const float *x = a, *y = b + columns - 1; x != a + k; y += n)
        sum += *x++ * *y;
      *c++ = sum;
    } while (--columns);
    a += k;
  } while (--m);
}

// CHECK-DAG: in_threads 30720 0 <>
void in_threads(float *c, const float *a, const float *b, int m, int n, int k) {
#pragma omp parallel for collapse(2) schedule(dynamic, 3)
  FOR(i, m) FOR(j, n) FOR(p, k) c[i * n + j] += a[i * k + p] * b[j * k + p];
}

// CHECK-DAG: of_integers 0 30720 <>
void of_integers(int *c, const signed char *a, const signed char *b, int m, int n, int k) {
  FOR(i, m) FOR(p, k) FOR(j, n) c[i * n + j] += a[i * k + p] * b[p * n + j];
}

// Nine times three multiplies and two adds.
// CHECK-DAG: unrolled 45 0 <>
#define CELL(i, j) c[3 * i + j] = a[3 * i] * b[j] + a[3 * i + 1] * b[3 + j] + a[3 * i + 2] * b[6 + j]
#define ROW(i) CELL(i, 0), CELL(i, 1), CELL(i, 2)
void unrolled(float *restrict c, const float *a, const float *b) { ROW(0), ROW(1), ROW(2); }

// 24 * 24: forward substitution.
// CHECK-DAG: triangular 576 0 <>
void triangular(double *x, const double *l, int n) {
  FOR(i, n) {
    FOR(j, i) x[i] -= l[i * n + j] * x[j];
    x[i] /= l[i * n + i];
  }
}

// Of the 3 * 16 by 3 * 24 taps, two rows and two columns fall outside.
// CHECK-DAG: padded 6440 0 <>
void padded(float *y, const float *x, const float *f, int m, int n) {
  FOR(r, m) FOR(c, n) FOR(u, 3) FOR(v, 3) {
    int row = r + u - 1, column = c + v - 1;
    if (row >= 0 && row < m && column >= 0 && column < n)
      y[r * n + c] += x[row * n + column] * f[3 * u + v];
  }
}
