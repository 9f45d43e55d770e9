// LLVM keeps to 256 bits on this CPU. A product that gains takes 512, unless the
// user has chosen a width.

// RUN: matlens lower %s --triple x86_64-linux-gnu --cpu skylake-avx512 --emit asm -o - | FileCheck %s
// RUN: matlens lower %s --triple x86_64-linux-gnu --cpu skylake-avx512 --emit asm -o - \
// RUN:   -- -mprefer-vector-width=256 | not grep zmm

// CHECK-LABEL: small:
// CHECK-NOT: zmm
// CHECK-LABEL: large:
// CHECK: zmm

typedef float m4 __attribute__((matrix_type(4, 4)));
typedef float m32 __attribute__((matrix_type(32, 32)));

void small(m4 *restrict c, m4 *a, m4 *b) { *c = *a * *b; }
void large(m32 *restrict c, m32 *a, m32 *b) { *c = *a * *b; }
