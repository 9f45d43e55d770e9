// The plugin lowers everything before LLVM's pass can: only its remarks name a
// pointer, and only its code is right for stale_operand.c.
// RUN: for level in -O0 -O1 -O2 -O3 -Os '-O0 -flto=thin' '-O2 -flto=thin' '-O2 -flto'; do \
// RUN:   clang $level -g -fenable-matrix -fpass-plugin=%plugin -Rpass=lower-matrix -c %s -o %t.o 2>&1 | FileCheck %s && \
// RUN:   clang $level -ffp-contract=fast -fenable-matrix -fpass-plugin=%plugin -fuse-ld=lld %hazards/stale_operand.c -o %t && %t || exit 1; done
// CHECK:     remark: Lowered with
// CHECK:     load(addr %a)
// CHECK-NOT: remark: Lowered with

// Options reach it through -mllvm, or as opt's pass parameters.
// RUN: clang -O2 -fenable-matrix -fpass-plugin=%plugin -mllvm '-matlens=target=vector;contract' -Rpass-missed=lower-matrix -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=VECTOR
// RUN: clang -O1 -Xclang -fenable-matrix -S -emit-llvm %s -o %t.ll
// RUN: opt -load-pass-plugin %plugin -passes='matlens<target=vector;contract>' -pass-remarks-missed=lower-matrix %t.ll -S -o %t.out 2>&1 | FileCheck %s --check-prefix=VECTOR
// RUN: not grep 'call.*llvm.matrix' %t.out
// VECTOR:     remark: {{.*}}not unrolled
// VECTOR-NOT: no FMA
// RUN: %exits 1 clang -O2 -fenable-matrix -fpass-plugin=%plugin -mllvm -matlens=tile=7 -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=BAD
// RUN: %exits 1 opt -load-pass-plugin %plugin -passes='matlens<tile=7>' %t.ll -disable-output 2>&1 | FileCheck %s --check-prefix=BAD
// BAD: invalid matlens option 'tile=7'
typedef float m __attribute__((matrix_type(32, 32)));
void product(m *c, const m *a, const m *b) { *c = *a * *b; }
