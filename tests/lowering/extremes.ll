; Reductions of several registers to their minimum or maximum, with each rule for NaN.
; RUN: matlens verify %s --vector-bits 128

define void @extremes(ptr noalias %in, ptr noalias %out) {
  %m = call <12 x float> @llvm.matrix.column.major.load(ptr %in, i64 4, i1 false, i32 4, i32 3)
  %minimum = call float @llvm.vector.reduce.fminimum(<12 x float> %m)
  %maximum = call float @llvm.vector.reduce.fmaximum(<12 x float> %m)
  %min = call float @llvm.vector.reduce.fmin(<12 x float> %m)
  %max = call float @llvm.vector.reduce.fmax(<12 x float> %m)
  %second = getelementptr float, ptr %out, i64 1
  %third = getelementptr float, ptr %out, i64 2
  %fourth = getelementptr float, ptr %out, i64 3
  store float %minimum, ptr %out
  store float %maximum, ptr %second
  store float %min, ptr %third
  store float %max, ptr %fourth
  ret void
}
