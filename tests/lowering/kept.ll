; What an access or an operation promises stays, and nothing more is promised.
; RUN: matlens lower %s %avx2 --target vector | FileCheck %s

; CHECK-LABEL: @promises(
; CHECK:      load volatile <4 x float>, ptr %a, align 32
; CHECK:      load volatile <4 x float>, ptr %{{.*}}, align 4
; CHECK:      call void @llvm.lifetime.start
; CHECK:      fmul nnan <4 x float>
; CHECK:      store <4 x float> %{{.*}}, ptr %local, align 16
; CHECK:      call void @llvm.lifetime.end
define void @promises(ptr %a, i16 %stride) {
  %local = alloca [8 x float], align 16
  %x = call <8 x float> @llvm.matrix.column.major.load.v8f32.i16(ptr align 32 %a, i16 %stride, i1 true, i32 4, i32 2)
  call void @llvm.lifetime.start(ptr %local)
  %y = fmul nnan <8 x float> %x, %x
  store <8 x float> %y, ptr %local, align 16
  call void @llvm.lifetime.end(ptr %local)
  ret void
}

; CHECK-LABEL: @spaces(
; CHECK: load <2 x i32>, ptr addrspace(1)
; CHECK: store <2 x i32> %{{.*}}, ptr addrspace(3)
define void @spaces(ptr addrspace(1) %a, ptr addrspace(3) %c) {
  %x = load <4 x i32>, ptr addrspace(1) %a, align 4
  %t = call <4 x i32> @llvm.matrix.transpose(<4 x i32> %x, i32 2, i32 2)
  store <4 x i32> %t, ptr addrspace(3) %c, align 4
  ret void
}

; Only `contract` allows an FMA.
; CHECK-LABEL: @plain(
; CHECK-NOT:   fmuladd
; CHECK-LABEL: @contracted(
; CHECK:       fmul contract <2 x double>
; CHECK:       call contract <2 x double> @llvm.fmuladd
define <2 x double> @plain(<4 x double> %a, <2 x double> %b) {
  %p = call <2 x double> @llvm.matrix.multiply(<4 x double> %a, <2 x double> %b, i32 2, i32 2, i32 1)
  ret <2 x double> %p
}

define <2 x double> @contracted(<4 x double> %a, <2 x double> %b) {
  %p = call contract <2 x double> @llvm.matrix.multiply(<4 x double> %a, <2 x double> %b, i32 2, i32 2, i32 1)
  ret <2 x double> %p
}
