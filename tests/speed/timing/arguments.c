// Functions are timed without a driver, whatever they take.
// RUN: matlens bench %s --target auto --time 1 --set rows=300 --function 'runs_*' -o %t.json
// RUN: %python %S/../../render/check_report.py %schema %t.json
// RUN: matlens report %t.json | grep -c 'measured: ' | grep -x 6
// RUN: matlens bench %s --time 1 --stock --function runs_by_value | FileCheck %s
// CHECK:         One call of code for {{.*}}, measured on {{.*}} GHz
// CHECK-COUNT-4: runs_by_value {{[a-z]+( \*)?}} {{[0-9.]+}} {{[nµ]+}}s +{{[0-9.]+}}%
// CHECK:         auto is within 5% of the fastest target in {{[01]}} of 1 function

// RUN: %exits 1 matlens bench %s --target auto --time 1 --time-limit 1 --function 'stops_*' 2>&1 \
// RUN:   | FileCheck %s --check-prefix=STOPS
// RUN: %exits 1 matlens bench %s --triple riscv64-linux-gnu --target auto --function runs_by_value 2>&1 \
// RUN:   | FileCheck %s --check-prefix=FOREIGN
// FOREIGN: not run: code for riscv64-unknown-linux-gnu cannot run on this machine
// RUN: %exits 1 matlens bench %s --target spirv --narrow f16 --function runs_by_value 2>&1 \
// RUN:   | FileCheck %s --check-prefix=DEVICE
// DEVICE: a driver compiles SPIR-V
// RUN: %exits 1 matlens bench %t.json 2>&1 | FileCheck %s --check-prefix=SAVED
// SAVED: a saved report has no code to run
typedef float m __attribute__((matrix_type(4, 4)));
#define CHECKED(Holds) ((Holds) ? (void)0 : __builtin_trap())

m runs_by_value(m a, m b, float scale) { return a * b * scale; }

struct view {
  int count;
  m *items;
  struct view *next;
};
void runs_on_a_struct(const struct view *v, m *out) {
  CHECKED(v->count == 64 && v->items[63][3][3] == 1);
  for (int i = 0; i < v->count; ++i)
    out[i] = v->items[i] * v->next->items[i];
}

void runs_on_pointers(m *const *all, m *out, int n) {
  CHECKED(n == 64 && all[0] != all[n - 1]);
  for (int i = 0; i < n; ++i)
    out[i] = *all[i] * *all[i];
}

void runs_on_loops(int rows, int depth, double *restrict y, const double *a,
                   const double *x) {
  CHECKED(rows == 300);
  for (int i = 0; i < rows; ++i) {
    double sum = 0;
    for (int k = 0; k < depth; ++k)
      sum += a[i * depth + k] * x[k];
    y[i] = sum;
  }
}

extern m elsewhere;
void runs_on_a_global(m *out) { *out = elsewhere * *out; }

float cosf(float);
void runs_with_libm(m *out, const m *a) { *out = *a * *a * cosf((*a)[0][0]); }

// STOPS: arguments.c:[[#@LINE+2]]:{{.*}} error: stops_at_a_call, target auto: not run: it calls the external function `record`
void record(const m *);
void stops_at_a_call(m *a) {
  *a = *a * *a;
  record(a);
}

// STOPS: stops_at_a_fault, target auto: not run: it does not run on made-up arguments: Segmentation fault
void stops_at_a_fault(m *a, long address) { *a = *a * *(m *)address; }

// STOPS: stops_at_the_limit, target auto: not run: the run did not finish
void stops_at_the_limit(m *a, volatile int *busy) {
  while (*busy)
    *a = *a * *a;
}
