// Clang with the plugin, and `matlens report`, write the same records of the matrix pass.
// RUN: cd %S
// RUN: for format in yaml bitstream; do \
// RUN:   clang --target=x86_64-linux-gnu -march=x86-64-v3 -O2 -g -fenable-matrix -fpass-plugin=%plugin -c remarks.c -o %t.o \
// RUN:     -fsave-optimization-record=$format -foptimization-record-file=%t.clang.$format -foptimization-record-passes=lower-matrix && \
// RUN:   matlens report remarks.c %avx2 --root . --format $format -o %t.report.$format || exit 1; done
// RUN: matrix() { sed -z 's/--- !Passed\nPass: *matlens\n\([^.][^\n]*\n\)*[.][.][.]\n//g'; }
// RUN: matrix < %t.report.yaml | cmp - %t.clang.yaml
// RUN: llvm-remarkutil bitstream2yaml %t.clang.bitstream | cmp - %t.clang.yaml
// RUN: llvm-remarkutil bitstream2yaml %t.report.bitstream | matrix | cmp - %t.clang.yaml
// RUN: FileCheck %s < %t.clang.yaml
// RUN: grep WholeFlops %t.report.yaml

// The inlined add counts once, in its own record.
// CHECK:      --- !Passed
// CHECK-NEXT: Pass: lower-matrix-intrinsics
// CHECK-NEXT: Name: matrix-lowered
// CHECK:      - String: 'Lowered with '
// CHECK-NEXT: - NumStores: '4'
// CHECK-NEXT: - String: ' stores, '
// CHECK-NEXT: - NumLoads: '0'
// CHECK-NEXT: - String: ' loads, '
// CHECK-NEXT: - NumComputeOps: '0'
// CHECK-NEXT: - String: ' compute ops, '
// CHECK-NEXT: - NumExposedTransposes: '0'
// CHECK-NEXT: - String: ' exposed transposes'
// CHECK:      additionally
// CHECK:      - NumFPOps: '28'
// CHECK:      - String: ' are shared with other expressions'
// CHECK:      - Target: auto
// CHECK:      - NumBytesStored: '128'
// CHECK:      - InclusiveCompute: '4'
// CHECK:      - FunctionCompute: '32'
// CHECK:      --- !Passed
// CHECK:      - NumComputeOps: '4'
// CHECK:      - Subprogram: twice
// CHECK:      --- !Missed
// CHECK:      - Reason: 'no FMA
typedef double m __attribute__((matrix_type(4, 4)));
static m twice(m x) { return x + x; }
void f(m *restrict c, m *restrict d, const m *a) {
  m square = *a * *a;
  *c = twice(square);
  *d = square;
}
