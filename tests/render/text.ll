; The costliest function comes first, demangled, and no name controls the terminal.
; RUN: matlens report %s | FileCheck %s
; CHECK:      function loads
; CHECK-NEXT: large(float*)
; CHECK-NEXT: small?[2J

define void @"small\1B[2J"(ptr %p) {
  %x = call <4 x float> @llvm.matrix.column.major.load(ptr %p, i64 3, i1 false, i32 2, i32 2)
  store <4 x float> %x, ptr %p, align 4
  ret void
}

define void @_Z5largePf(ptr %p) {
  %x = call <64 x float> @llvm.matrix.column.major.load(ptr %p, i64 9, i1 false, i32 8, i32 8)
  store <64 x float> %x, ptr %p, align 4
  ret void
}
