; Arithmetic on single bits, which SPIR-V lacks, and scalars that are not aligned.
; opencl_binary.test runs these too.
; REQUIRES: x86_64
; RUN: matlens verify %s --target spirv
; RUN: %if spirv-tools %{ matlens verify %s --target spirv-khr %}

target triple = "x86_64-unknown-linux-gnu"

define void @booleans(ptr noalias %c, ptr noalias %out, i32 %m, i32 %n) {
  call void @square(ptr %c)
  %p = icmp slt i32 %m, 0
  %q = icmp slt i32 %n, 0
  %zero_or_one = uitofp i1 %p to float
  %minus = sitofp i1 %q to float
  store float %zero_or_one, ptr %out
  %second = getelementptr float, ptr %out, i64 1
  store float %minus, ptr %second
  %b0 = add i1 %p, %q
  call void @keep(ptr %out, i64 2, i1 %b0)
  %b1 = sub i1 %p, %q
  call void @keep(ptr %out, i64 3, i1 %b1)
  %b2 = mul i1 %p, %q
  call void @keep(ptr %out, i64 4, i1 %b2)
  %b3 = and i1 %p, %q
  call void @keep(ptr %out, i64 5, i1 %b3)
  %b4 = or i1 %p, %q
  call void @keep(ptr %out, i64 6, i1 %b4)
  %b5 = xor i1 %p, %q
  call void @keep(ptr %out, i64 7, i1 %b5)
  %b6 = udiv i1 %p, true
  call void @keep(ptr %out, i64 8, i1 %b6)
  %b7 = urem i1 %p, true
  call void @keep(ptr %out, i64 9, i1 %b7)
  %b8 = shl i1 %p, false
  call void @keep(ptr %out, i64 10, i1 %b8)
  %b9 = icmp eq i1 %p, %q
  call void @keep(ptr %out, i64 11, i1 %b9)
  %b10 = icmp ne i1 %p, %q
  call void @keep(ptr %out, i64 12, i1 %b10)
  %b11 = icmp ult i1 %p, %q
  call void @keep(ptr %out, i64 13, i1 %b11)
  %b12 = icmp sle i1 %p, %q
  call void @keep(ptr %out, i64 14, i1 %b12)
  %b13 = call i1 @llvm.umin(i1 %p, i1 %q)
  call void @keep(ptr %out, i64 15, i1 %b13)
  %b14 = call i1 @llvm.umax(i1 %p, i1 %q)
  call void @keep(ptr %out, i64 16, i1 %b14)
  %b15 = call i1 @llvm.smin(i1 %p, i1 %q)
  call void @keep(ptr %out, i64 17, i1 %b15)
  %b16 = call i1 @llvm.smax(i1 %p, i1 %q)
  call void @keep(ptr %out, i64 18, i1 %b16)
  %b17 = call i1 @llvm.abs(i1 %p, i1 false)
  call void @keep(ptr %out, i64 19, i1 %b17)
  %b18 = trunc i32 %m to i1
  call void @keep(ptr %out, i64 20, i1 %b18)
  %b19 = fptoui float %zero_or_one to i1
  call void @keep(ptr %out, i64 21, i1 %b19)
  %b20 = fptosi float %minus to i1
  call void @keep(ptr %out, i64 22, i1 %b20)
  ret void
}

define void @unaligned(ptr noalias %c, ptr noalias %to, ptr noalias %from) {
  call void @square(ptr %c)
  %pair = load i64, ptr %from, align 4
  store i64 %pair, ptr %to, align 1
  %next = getelementptr i8, ptr %from, i64 9
  %real = load float, ptr %next, align 1
  %last = getelementptr i8, ptr %to, i64 8
  store float %real, ptr %last, align 2
  ret void
}

define internal void @square(ptr %c) {
  %bytes = load <4 x i8>, ptr %c
  %square = call <4 x i8> @llvm.matrix.multiply(<4 x i8> %bytes, <4 x i8> %bytes, i32 2, i32 2, i32 2)
  store <4 x i8> %square, ptr %c
  ret void
}

define internal void @keep(ptr %out, i64 %index, i1 %bit) {
  %at = getelementptr i32, ptr %out, i64 %index
  %wide = sext i1 %bit to i32
  store i32 %wide, ptr %at
  ret void
}
