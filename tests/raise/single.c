// Under a named target a single loop is raised too, and the scalar that it
// computes replaces the loop's.

// RUN: matlens report %s --target tiles | FileCheck %s --implicit-check-not="left alone"
// RUN: matlens verify %s --target tiles,vector --cpu x86-64-v3
// RUN: matlens verify %s --target tiles --cpu x86-64-v3 --reassoc --set n=77

// CHECK-COUNT-7: 1 loop is raised

#define FOR(I, N) for (int I = 0; I < (N); ++I)

void axpy(int n, float a, float *y, float *x) { FOR(i, n) y[i] += a * x[i]; }

double dot(int n, double *x, double *y) {
  double s = 0;
  FOR(i, n) s += x[i] * y[i];
  return s;
}

float sum_of_squares(float *x) {
  float s = 1;
  FOR(i, 203) s += (x[i] - 1) * (x[i] - 1);
  return s;
}

int largest(int n, int *x) {
  int most = 0;
  FOR(i, n) most = x[i] > most ? x[i] : most;
  return most;
}

unsigned parity(unsigned char *x) {
  unsigned char all = 0;
  FOR(i, 301) all ^= x[i];
  return all;
}

void sum_in_memory(int n, int *sum, int *x) { FOR(i, n) *sum += x[i]; }

float *returns_its_end(int n, float *restrict out, float *in) {
  FOR(i, n) *out++ = -in[i];
  return out;
}
