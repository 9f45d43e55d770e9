// Cases are drawn until each branch has been taken. A time is for one of them, and has no rate.
// RUN: matlens verify %s --target auto,stock | grep '3 ok'
// RUN: %exits 1 matlens verify %s --target auto,stock --function small --set which=1 | FileCheck %s
// CHECK-COUNT-2: not-run {{.*}}the matrix code at line [[#@LINE+24]] never ran
// RUN: matlens bench %s --target auto --function small --set which=1 --time 1 --format json=%t.json | FileCheck %s --check-prefix=BENCH
// BENCH: small, target auto has no rate: the matrix code at line [[#@LINE+22]] never ran
// RUN: grep '"did_not_run"' %t.json
#define PRODUCT(X, W) \
  for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) for (int k = 0; k < n; k++) y[i * n + j] += X * W

void product(int mode, int n, float *y, const float *x, const float *w) {
  switch (mode) {
  case 111:
    PRODUCT(x[i * n + k], w[k * n + j]);
    break;
  case 112:
    PRODUCT(x[k * n + i], w[k * n + j]);
    break;
  case 113:
    PRODUCT(x[i * n + k], w[j * n + k]);
  }
}

typedef float square __attribute__((matrix_type(3, 3)));
void small(int which, square *restrict c, square *restrict d, const square *a) {
  if (which == 1)
    *c = *a * *c;
  else *d = __builtin_matrix_transpose(*d) * *a;
}
