; Code that the engine drops as unused must not be left for LLVM's pass.
; RUN: matlens lower %s | not grep 'llvm.matrix'
define void @f() {
  %t = call <4 x float> @llvm.matrix.transpose(<4 x float> zeroinitializer, i32 2, i32 2)
  ret void
}
