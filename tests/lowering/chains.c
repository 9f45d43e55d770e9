// Chains are bracketed anew where their products may be reordered. A product of
// M x K by K x N takes M K N multiply-adds.
// REQUIRES: x86_64
// RUN: matlens report %s %plain --reassoc | FileCheck %s --check-prefixes=CHECK,FREE
// RUN: matlens report %s %plain --reassoc -- -fmatrix-memory-layout=row-major \
// RUN:   | FileCheck %s --check-prefixes=CHECK,FREE
// RUN: matlens report %s %plain | FileCheck %s --check-prefixes=CHECK,STRICT
// RUN: matlens verify %s --reassoc --target vector,tiles --cases 40 | FileCheck %s --check-prefix=RUNS
// RUN: matlens verify %s --reassoc --contract --target auto -- -fmatrix-memory-layout=row-major
// RUNS: 14 ok, 0 wrong, 0 not run
#define MATRIX(NAME, T, R, C) typedef T NAME __attribute__((matrix_type(R, C)))
MATRIX(m4, float, 4, 4);
MATRIX(v4, float, 4, 1);
MATRIX(h8, _Float16, 8, 8);
MATRIX(hv8, _Float16, 8, 1);
MATRIX(i20x3, int, 20, 3);
MATRIX(i3x18, int, 3, 18);
MATRIX(i18x2, int, 18, 2);
MATRIX(i2x17, int, 2, 17);
MATRIX(i20x17, int, 20, 17);

// FREE-DAG: {{^}}project {{.*}} 48{{$}}
// FREE-DAG: taken line [[#@LINE+4]]: the chain is computed as P·(V·(M·p)), in 48 multiply-adds instead of 144
// STRICT-DAG: {{^}}project {{.*}} 144{{$}}
// STRICT-DAG: declined line [[#@LINE+2]]: the chain keeps its order; P·(V·(M·p)) would take 48
void project(v4 *out, const m4 *P, const m4 *V, const m4 *M, const v4 *p) {
  *out = *P * *V * *M * *p;
}

// Integers need no flag: 20 3 18 + 20 18 2 + 20 2 17 against 3 18 2 + 20 3 2 + 20 2 17.
// CHECK-DAG: {{^}}integers {{.*}} 908{{$}}
// CHECK-DAG: taken line [[#@LINE+2]]: the chain is computed as (a·(b·c))·d, in 908 multiply-adds instead of 2,480
void integers(i20x17 *out, i20x3 *a, i3x18 *b, i18x2 *c, i2x17 *d) {
  *out = *a * *b * *c * *d;
}

// CHECK-DAG: {{^}}needed_twice {{.*}} 80{{$}}
void needed_twice(v4 *out, m4 *both, const m4 *a, const m4 *b, const v4 *p) {
  m4 ab = *a * *b;
  *out = ab * *p;
  *both = ab;
}

// All orders cost the same, so the written one stays.
// CHECK-DAG: {{^}}square {{.*}} 128{{$}}
void square(m4 *out, const m4 *a, const m4 *b, const m4 *c) {
  *out = *a * (*b * *c);
}

// The first product moves past a store that may change its operands.
// FREE-DAG: {{^}}past_a_store {{.*}} 32{{$}}
// FREE-DAG: computed as aᵀ·(b·p)
void past_a_store(v4 *out, m4 *a, m4 *b, const v4 *p, float *spoiled) {
  m4 ab = __builtin_matrix_transpose(*a) * *b;
  *spoiled = 7;
  *out = ab * *p;
}

// FREE-DAG: {{^}}carried {{.*}} ~2,048{{$}}
void carried(v4 *x, const m4 *a, const m4 *b, int n) {
  v4 now = *x;
  for (int i = 0; i < n; ++i)
    now = a[i] * b[i] * now;
  *x = now;
}

// Here b·p rounds where a·b is exact.
// FREE-DAG: {{^}}halves {{.*}} 128{{$}}
void halves(hv8 *out, h8 *a, h8 *b, hv8 *p) {
  *out = *a * *b * *p;
}
