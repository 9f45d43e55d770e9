// What is assumed where nothing gives a value. Each statement is one flop.
// RUN: for target in auto stock; do matlens report %s %avx2 --target $target %figures whole.flops | FileCheck %s || exit 1; done
// RUN: matlens report %s --set l.rows=5 --set l.columns=7 --set this.rows=2 --set this.columns=3 --set n.layers.rows=9 \
// RUN:   --set 't.sizes[1]=6' --set v.size=11 --set mode=2 --set bias=0 %figures whole.flops | FileCheck %s --check-prefix=SET
// RUN: matlens report %s --function through_pointer --set l.width=5 2>&1 | FileCheck %s --check-prefix=NAMES
#define FOR(i, n) for (int i = 0; i < (n); ++i)
#define EACH(l) FOR(r, (l).rows) FOR(c, (l).columns) (l).w[r * (l).columns + c] *= 3

struct Layer { int rows, columns; float *w; void method(); };
// CHECK-DAG: through_pointer 4096 <parameter:l.columns=64 parameter:l.rows=64>
// SET-DAG: through_pointer 35 <>
// NAMES: warning: --set l.width: {{.*}}; there are l.columns, l.rows
void through_pointer(const Layer *l) { EACH(*l); }
// SET-DAG: in_registers 35 <>
void in_registers(Layer l) { EACH(l); }
// SET-DAG: Layer::method 6 <>
void Layer::method() { EACH(*this); }

// SET-DAG: network 36864 <parameter:n.count=64 parameter:n.layers.columns=64>
struct Network { int count; Layer *layers; };
void network(Network &n) { FOR(i, n.count) EACH(n.layers[i]); }

// SET-DAG: tensor 384 <parameter:t.sizes[0]=64>
struct Tensor { long sizes[4]; float *data; };
void tensor(Tensor *t) { FOR(i, t->sizes[0]) FOR(j, t->sizes[1]) t->data[i * t->sizes[1] + j] *= 3; }

// CHECK-DAG: container 64 <range:v.size=64>
// SET-DAG: container 11 <>
struct Vector { double *begin, *end; };
void container(Vector &v) { for (double *p = v.begin; p != v.end; ++p) *p *= 3; }

// CHECK-DAG: capped 15 <parameter:columns=5 parameter:rows=3>
float grid[3][5];
void capped(long rows, long columns) { for (long r = 0; r < rows; ++r) for (long c = 0; c < columns; ++c) grid[r][c] *= 3; }

// CHECK-DAG: part 64 <parameter:to=64 start:from>
void part(float *x, int from, int to) { for (int i = from; i < to; ++i) x[i] *= 3; }

// (64 - 8) * 8.
// CHECK-DAG: filter 448 <parameter:n=64 parameter:taps=8>
void filter(float *y, const float *x, int n, int taps) { FOR(i, n - taps) FOR(t, taps) y[i] += x[i + t]; }

// CHECK-DAG: sparse 4096 <offsets:starts=64 parameter:rows=64>
void sparse(float *y, const float *x, const int *starts, const int *at, int rows) {
  FOR(r, rows) for (int j = starts[r]; j < starts[r + 1]; ++j) y[r] += x[at[j]];
}

// CHECK-DAG: strided 30000 <stride:ld=1000>
void strided(float *x, int ld) { FOR(r, 30) FOR(c, 1000) x[r * ld + c] *= 3; }

// CHECK-DAG: modes 300 <flag:mode=7>
// SET-DAG: modes 200 <>
void modes(float *x, int mode) {
  switch (mode) {
  case 2: FOR(i, 200) x[i] *= 3; break;
  case 7: FOR(i, 300) x[i] += 3; break;
  default: FOR(i, 100) x[i] /= 3;
  }
}

// The two tests exclude each other, though they stand apart.
// CHECK-DAG: either 500 <flag:first>
void either(float *x, int first) {
  if (first) FOR(i, 100) x[i] *= 3;
  FOR(i, 200) x[i] /= 3;
  if (!first) FOR(i, 300) x[i] += 3;
}

// CHECK-DAG: optional 200 <pointer:bias=1>
// SET-DAG: optional 100 <>
void optional(float *x, const float *bias) { FOR(i, 100) { x[i] *= 3; if (bias) x[i] += bias[i]; } }

// CHECK-DAG: on_data 300 <branch:[[#@LINE+1]]>
void on_data(float *x) { if (x[0] > 0) FOR(i, 100) x[i] *= 3; else FOR(i, 300) x[i] += 3; }

// CHECK-DAG: early_exit 500 <exit:[[#@LINE+1]]>
void early_exit(float *x) { FOR(i, 500) { if (x[i] < 0) return; x[i] *= 3; } }

// CHECK-DAG: converging 6400 <trips:[[#@LINE+1]]=64>
void converging(float *x) { do FOR(i, 100) x[i] *= 0.5f; while (x[0] > 1e-6f); }

// A check that would abort is no assumption, and does not end the count.
// CHECK-DAG: checked 64 <parameter:n=64>
void checked(float *x, int n) { if (n % 7 != 3) __builtin_abort(); FOR(i, n) x[i] *= 3; }
