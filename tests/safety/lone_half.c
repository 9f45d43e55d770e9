// x86 widens four halves at a time. One that is inserted into a register would take along
// what that held before, which may read as a signalling NaN.
// RUN: for level in -O1 -O2 -Oz; do for target in vector tiles; do \
// RUN:   clang --target=x86_64-linux-gnu $level -march=x86-64-v3 %with-loops -mllvm -matlens=target=$target -S %s -o - \
// RUN:   | FileCheck %s --implicit-check-not=vpinsrw || exit 1; done; done
// CHECK: vpbroadcastw
void product(float *restrict c, const _Float16 *a, const _Float16 *b) {
  for (int i = 0; i < 5; i++) for (int p = 0; p < 1023; p++) for (int j = 0; j < 8; j++)
    c[i * 8 + j] += (float)a[i * 1023 + p] * (float)b[p * 8 + j];
}
