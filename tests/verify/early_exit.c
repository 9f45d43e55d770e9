// Made-up data never pass the test, so nothing is known about the product.
// RUN: %exits 1 matlens verify %s --target tiles,amx,spirv --narrow bf16 | FileCheck %s
// CHECK-COUNT-3: not-run {{.*}}the product at line 13 never ran
// RUN: %exits 1 matlens bench %s --target tiles 2>&1 | FileCheck %s --check-prefix=BENCH
// BENCH-DAG: tiles not run
// BENCH-DAG: the product at line 13 never ran
int gain(float *restrict k, const float *restrict p, const float *restrict h, const float *restrict s) {
  for (int i = 0; i < 24; i++)   // a cheap test for a positive definite s
    if (!(s[i * 24 + i] > 0) || !(s[i * 24 + i] * s[0] > s[i] * s[i] || i == 0)) return 0;
  for (int i = 0; i < 24; i++)
    for (int j = 0; j < 24; j++) {
      float t = 0;
      for (int q = 0; q < 24; q++) t += p[i * 24 + q] * h[q * 24 + j];
      k[i * 24 + j] = t;
    }
  return 1;
}
