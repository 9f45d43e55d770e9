// RUN: matlens lower %s --emit asm --contract --triple x86_64-linux-gnu --cpu x86-64-v3 | FileCheck %s --check-prefix=X86
// RUN: matlens lower %s --emit asm --contract --triple x86_64-linux-gnu --cpu x86-64-v4 --vector-bits 512 | FileCheck %s --check-prefix=WIDE
// RUN: matlens lower %s --emit asm --contract --triple aarch64-linux-gnu | FileCheck %s --check-prefix=ARM
// RUN: matlens lower %s --emit asm --contract --triple riscv64-linux-gnu | FileCheck %s --check-prefix=SCALAR
// RUN: matlens lower %s --emit asm --contract --triple riscv64-linux-gnu -- -march=rv64gcv | FileCheck %s --check-prefix=RVV
// X86:    vfmadd{{.*}}ymm
// WIDE:   vfmadd{{.*}}zmm
// ARM:    fmla v{{[0-9]+}}.4s
// SCALAR: fmadd.s
// RVV:    vfmacc

// IR keeps its own CPU unless another is named.
// RUN: clang --target=x86_64-linux-gnu -march=haswell -O2 -Xclang -fenable-matrix -emit-llvm -c %s -o %t.bc
// RUN: matlens report %t.bc | FileCheck %s -DON='haswell (256-bit'
// RUN: matlens report - --cpu x86-64 < %t.bc | FileCheck %s -DON='x86-64 (128-bit'
// RUN: matlens report %t.bc --triple aarch64-linux-gnu | FileCheck %s -DON='generic (128-bit'
// RUN: matlens report %t.bc --triple riscv64-linux-gnu | FileCheck %s -DON='generic-rv64 (no'
// RUN: matlens report %t.bc --triple riscv64-linux-gnu --cpu sifive-x280 | FileCheck %s -DON='sifive-x280 (512-bit'
// CHECK: target auto on [[ON]] vectors)
// CHECK: product {{.*}} 4,096{{$}}
typedef float m __attribute__((matrix_type(16, 16)));
void product(m *restrict c, const m *a, const m *b) { *c = *a * *b; }
