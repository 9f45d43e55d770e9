; Selects among bfloats take the right lanes, where those fill no whole register.

; REQUIRES: x86_64
; RUN: matlens verify %s --cpu x86-64 --cases 8
; RUN: matlens verify %s --cpu x86-64-v3 --cases 8
; RUN: matlens verify %s --cpu skylake-avx512 --cases 8

define void @insert_at_run_time(ptr noalias %a, ptr noalias %b, i64 %index, ptr noalias %out) {
  %factor = load <1 x bfloat>, ptr %a, align 2
  %row = load <6 x bfloat>, ptr %b, align 2
  %scaled = call <6 x bfloat> @llvm.matrix.multiply(<1 x bfloat> %factor, <6 x bfloat> %row, i32 1, i32 1, i32 6)
  %result = insertelement <6 x bfloat> %scaled, bfloat 1.0, i64 %index
  store <6 x bfloat> %result, ptr %out, align 2
  ret void
}

define void @select_by_floats(ptr noalias %keys, ptr noalias %a, ptr noalias %b, ptr noalias %out) {
  %stored = load <9 x float>, ptr %keys, align 4
  %turned = call <9 x float> @llvm.matrix.transpose(<9 x float> %stored, i32 3, i32 3)
  %is_less = fcmp olt <9 x float> %turned, %stored
  %x = call <9 x bfloat> @llvm.matrix.column.major.load(ptr align 2 %a, i64 3, i1 false, i32 3, i32 3)
  %y = call <9 x bfloat> @llvm.matrix.column.major.load(ptr align 2 %b, i64 3, i1 false, i32 3, i32 3)
  %result = select <9 x i1> %is_less, <9 x bfloat> %x, <9 x bfloat> %y
  store <9 x bfloat> %result, ptr %out, align 2
  ret void
}
