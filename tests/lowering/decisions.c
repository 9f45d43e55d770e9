// Each reason that the planner can give.
// RUN: matlens report %s %avx2 --target tiles --format json -o %t.json
// RUN: matlens report %t.json | FileCheck %s
// RUN: matlens report %s %avx2 --contract | FileCheck %s --check-prefix=AUTO
// RUN: matlens report %s %avx2 --target vector --reassoc | FileCheck %s --check-prefix=VECTOR
typedef float m __attribute__((matrix_type(32, 32)));
typedef float wide __attribute__((matrix_type(32, 128)));
typedef signed char bytes __attribute__((matrix_type(32, 32)));
#define T __builtin_matrix_transpose

// One pass: nothing is stored but the 4,096 bytes of the result.
// CHECK-DAG: one_pass {{.*}} 4,096 32,768{{$}}
// CHECK-DAG: taken line [[#@LINE+6]]: fused in {{.*}} reads {{.*}} in place, absorbs 1 transpose, absorbs 3 elementwise operations and stores to `c`
// CHECK-DAG: declined line [[#@LINE+5]]: no FMA
// AUTO-DAG: taken line [[#@LINE+4]]: tiles chosen
// VECTOR-DAG: declined line [[#@LINE+3]]: not unrolled
void one_pass(m *restrict c, const m *a, const m *b, const m *d, float alpha,
              float beta) {
  *c = T(*a) * T(*b) * alpha + *c * beta + *d;
}

// AUTO-DAG: taken line [[#@LINE+1]]: the left operand is transposed once
void packed(wide *restrict c, const m *a, const wide *b) { *c = T(*a) * *b; }

// CHECK-DAG: taken line [[#@LINE+1]]: `c` may overlap `a` and `b`: checked at run time
void checked(m *c, const m *a, const m *b) { *c = *a * *b; }

// CHECK-DAG: declined line [[#@LINE+1]]: the result always goes through a temporary: `a` is written while
void in_place(m *a) { *a = *a * *a; }

// CHECK-DAG: declined line [[#@LINE+4]]: not fused: `c` may overlap `a`, written at line [[#@LINE+3]]
void may_write(m *restrict out, const m *a, float *c) {
  m old = *a;
  *c = 0;
  *out = old * old;
}

// CHECK-DAG: declined line [[#@LINE+5]]: not fused: the call to `elsewhere` at line [[#@LINE+4]] may change `a`
void elsewhere(void);
void call(m *restrict out, const m *a) {
  m old = *a;
  elsewhere();
  *out = old * old;
}

// CHECK-DAG: declined line [[#@LINE+1]]: not fused: `a` is volatile
void once(m *restrict c, volatile m *a, const m *b) { *c = *a * *b; }

// CHECK-DAG: declined line [[#@LINE+2]]: not fused: the product is used more than once
void twice(m *restrict c, m *restrict d, const m *a) {
  m p = *a * *a;
  *c = p;
  *d = -1.0f * p;
}

// CHECK-DAG: declined line [[#@LINE+4]]: the dot product is summed in order; -fassociative-math
// VECTOR-DAG: taken line [[#@LINE+3]]: the dot product is summed across lanes
typedef float row __attribute__((matrix_type(1, 32)));
typedef float column __attribute__((matrix_type(32, 1)));
float dot(const row *a, const column *b) { return (*a * *b)[0][0]; }
