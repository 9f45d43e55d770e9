// The same source gives the same elements under either layout.
// REQUIRES: x86_64
// RUN: matlens lower %s --layout column-major -o %t.ll && lli %t.ll
// RUN: matlens lower %s --layout row-major --target vector -o %t.ll && lli %t.ll
// RUN: matlens lower %s --target tiles -o %t.ll -- -fmatrix-memory-layout=row-major && lli %t.ll
// RUN: for level in -O0 -O2; do \
// RUN:   clang $level -fenable-matrix -fmatrix-memory-layout=row-major -fpass-plugin=%plugin %s -o %t && %t || exit 1; done

// RUN: matlens report %s --function multiply --layout row-major | FileCheck %s
// CHECK:      multiply.2x3.3x4.float(
// CHECK-NEXT: load(addr %a)
// CHECK-NEXT: load(addr %b)
typedef float m23 __attribute__((matrix_type(2, 3)));
typedef float m34 __attribute__((matrix_type(3, 4)));
typedef float m24 __attribute__((matrix_type(2, 4)));

__attribute__((noinline)) void multiply(m24 *c, const m23 *a, const m34 *b) {
  *c = *a * *b;
}

int main(void) {
  m23 a;
  m34 b;
  m24 c;
  for (int i = 0; i < 2; ++i)
    for (int k = 0; k < 3; ++k)
      a[i][k] = 5 * k + i;
  for (int k = 0; k < 3; ++k)
    for (int j = 0; j < 4; ++j)
      b[k][j] = 10 * k - j;
  multiply(&c, &a, &b);
  for (int i = 0; i < 2; ++i)
    for (int j = 0; j < 4; ++j) {
      float sum = 0;
      for (int k = 0; k < 3; ++k)
        sum += (5 * k + i) * (10 * k - j);
      if (c[i][j] != sum)
        return 1;
    }
  return 0;
}
