; A double beyond the range of float rounds to an infinite half, not to NaN.
; REQUIRES: spirv-tools, x86_64
; RUN: matlens verify %s --target spirv-khr

target triple = "x86_64-unknown-linux-gnu"

define void @rounds(ptr noalias %c, ptr noalias %in, ptr noalias %out) {
  %bytes = load <4 x i8>, ptr %c
  %wide = sext <4 x i8> %bytes to <4 x i32>
  %square = call <4 x i32> @llvm.matrix.multiply(<4 x i32> %wide, <4 x i32> %wide, i32 2, i32 2, i32 2)
  store <4 x i32> %square, ptr %c
  %doubles = load <256 x double>, ptr %in, align 8
  %halves = fptrunc <256 x double> %doubles to <256 x half>
  store <256 x half> %halves, ptr %out, align 2
  ret void
}
