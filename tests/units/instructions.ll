; Each scalar instruction that a kernel may hold. modules.test validates the
; modules, and here they run.
; REQUIRES: x86_64
; RUN: matlens verify %s --target spirv
; RUN: %if spirv-tools %{ matlens verify %s --target spirv-khr %}

target datalayout = "e-i64:64"
target triple = "x86_64-unknown-linux-gnu"

define void @instructions(ptr noalias %c, ptr noalias %out, i32 %m, i32 %n, float %x, float %y) {
  %bytes = load <4 x i8>, ptr %c
  %wide = sext <4 x i8> %bytes to <4 x i32>
  %square = call <4 x i32> @llvm.matrix.multiply(<4 x i32> %wide, <4 x i32> %wide, i32 2, i32 2, i32 2)
  store <4 x i32> %square, ptr %c
  store volatile i32 %m, ptr %out
  %v1 = add i32 %m, %n
  call void @keep.i32(ptr %out, i32 1, i32 %v1)
  %v2 = sub i32 %m, %n
  call void @keep.i32(ptr %out, i32 2, i32 %v2)
  %v3 = mul i32 %m, %n
  call void @keep.i32(ptr %out, i32 3, i32 %v3)
  %v4 = and i32 %m, %n
  call void @keep.i32(ptr %out, i32 4, i32 %v4)
  %v5 = or i32 %m, %n
  call void @keep.i32(ptr %out, i32 5, i32 %v5)
  %v6 = xor i32 %m, %n
  call void @keep.i32(ptr %out, i32 6, i32 %v6)
  %v7 = udiv i32 %m, -7
  call void @keep.i32(ptr %out, i32 7, i32 %v7)
  %v8 = sdiv i32 %m, -7
  call void @keep.i32(ptr %out, i32 8, i32 %v8)
  %v9 = urem i32 %m, -7
  call void @keep.i32(ptr %out, i32 9, i32 %v9)
  %v10 = srem i32 %m, -7
  call void @keep.i32(ptr %out, i32 10, i32 %v10)
  %v11 = shl i32 %m, 5
  call void @keep.i32(ptr %out, i32 11, i32 %v11)
  %v12 = lshr i32 %m, 5
  call void @keep.i32(ptr %out, i32 12, i32 %v12)
  %v13 = ashr i32 %m, 5
  call void @keep.i32(ptr %out, i32 13, i32 %v13)
  %v14 = call i32 @llvm.smin(i32 %m, i32 %n)
  call void @keep.i32(ptr %out, i32 14, i32 %v14)
  %v15 = call i32 @llvm.smax(i32 %m, i32 %n)
  call void @keep.i32(ptr %out, i32 15, i32 %v15)
  %v16 = call i32 @llvm.umin(i32 %m, i32 %n)
  call void @keep.i32(ptr %out, i32 16, i32 %v16)
  %v17 = call i32 @llvm.umax(i32 %m, i32 %n)
  call void @keep.i32(ptr %out, i32 17, i32 %v17)
  %v18 = call i32 @llvm.abs(i32 %m, i1 false)
  call void @keep.i32(ptr %out, i32 18, i32 %v18)
  %v19 = icmp eq i32 %m, %n
  %b19 = zext i1 %v19 to i8
  call void @keep.i8(ptr %out, i32 19, i8 %b19)
  %v20 = icmp ne i32 %m, %n
  %b20 = zext i1 %v20 to i8
  call void @keep.i8(ptr %out, i32 20, i8 %b20)
  %v21 = icmp ugt i32 %m, %n
  %b21 = zext i1 %v21 to i8
  call void @keep.i8(ptr %out, i32 21, i8 %b21)
  %v22 = icmp uge i32 %m, %n
  %b22 = zext i1 %v22 to i8
  call void @keep.i8(ptr %out, i32 22, i8 %b22)
  %v23 = icmp ult i32 %m, %n
  %b23 = zext i1 %v23 to i8
  call void @keep.i8(ptr %out, i32 23, i8 %b23)
  %v24 = icmp ule i32 %m, %n
  %b24 = zext i1 %v24 to i8
  call void @keep.i8(ptr %out, i32 24, i8 %b24)
  %v25 = icmp sgt i32 %m, %n
  %b25 = zext i1 %v25 to i8
  call void @keep.i8(ptr %out, i32 25, i8 %b25)
  %v26 = icmp sge i32 %m, %n
  %b26 = zext i1 %v26 to i8
  call void @keep.i8(ptr %out, i32 26, i8 %b26)
  %v27 = icmp slt i32 %m, %n
  %b27 = zext i1 %v27 to i8
  call void @keep.i8(ptr %out, i32 27, i8 %b27)
  %v28 = icmp sle i32 %m, %n
  %b28 = zext i1 %v28 to i8
  call void @keep.i8(ptr %out, i32 28, i8 %b28)
  %v29 = xor i1 %v21, true
  %b29 = zext i1 %v29 to i8
  call void @keep.i8(ptr %out, i32 29, i8 %b29)
  %v30 = select i1 %v21, i1 %v25, i1 false
  %b30 = zext i1 %v30 to i8
  call void @keep.i8(ptr %out, i32 30, i8 %b30)
  %both = and i1 %v21, %v27
  %b72 = zext i1 %both to i8
  call void @keep.i8(ptr %out, i32 72, i8 %b72)
  %v31 = trunc i32 %m to i16
  call void @keep.i16(ptr %out, i32 31, i16 %v31)
  %v32 = sext i32 %m to i64
  call void @keep.i64(ptr %out, i32 32, i64 %v32)
  %v33 = fneg float %x
  call void @keep.float(ptr %out, i32 33, float %v33)
  %v34 = fadd float %x, %y
  call void @keep.float(ptr %out, i32 34, float %v34)
  %v35 = fsub float %x, %y
  call void @keep.float(ptr %out, i32 35, float %v35)
  %v36 = fmul float %x, %y
  call void @keep.float(ptr %out, i32 36, float %v36)
  %v37 = fdiv float %x, %y
  call void @keep.float(ptr %out, i32 37, float %v37)
  %v38 = call float @llvm.ceil(float %x)
  call void @keep.float(ptr %out, i32 38, float %v38)
  %v39 = call float @llvm.floor(float %x)
  call void @keep.float(ptr %out, i32 39, float %v39)
  %v40 = call float @llvm.rint(float %x)
  call void @keep.float(ptr %out, i32 40, float %v40)
  %v41 = call float @llvm.trunc(float %x)
  call void @keep.float(ptr %out, i32 41, float %v41)
  %v42 = call float @llvm.fabs(float %x)
  call void @keep.float(ptr %out, i32 42, float %v42)
  %v43 = call float @llvm.sqrt(float %x)
  call void @keep.float(ptr %out, i32 43, float %v43)
  %v44 = call float @llvm.minnum(float %x, float %y)
  call void @keep.float(ptr %out, i32 44, float %v44)
  %v45 = call float @llvm.maxnum(float %x, float %y)
  call void @keep.float(ptr %out, i32 45, float %v45)
  %v46 = call float @llvm.fmuladd(float %x, float %y, float %x)
  call void @keep.float(ptr %out, i32 46, float %v46)
  %v47 = fcmp oeq float %x, %y
  %b47 = zext i1 %v47 to i8
  call void @keep.i8(ptr %out, i32 47, i8 %b47)
  %v48 = fcmp one float %x, %y
  %b48 = zext i1 %v48 to i8
  call void @keep.i8(ptr %out, i32 48, i8 %b48)
  %v49 = fcmp ogt float %x, %y
  %b49 = zext i1 %v49 to i8
  call void @keep.i8(ptr %out, i32 49, i8 %b49)
  %v50 = fcmp oge float %x, %y
  %b50 = zext i1 %v50 to i8
  call void @keep.i8(ptr %out, i32 50, i8 %b50)
  %v51 = fcmp olt float %x, %y
  %b51 = zext i1 %v51 to i8
  call void @keep.i8(ptr %out, i32 51, i8 %b51)
  %v52 = fcmp ole float %x, %y
  %b52 = zext i1 %v52 to i8
  call void @keep.i8(ptr %out, i32 52, i8 %b52)
  %v53 = fcmp ord float %x, %y
  %b53 = zext i1 %v53 to i8
  call void @keep.i8(ptr %out, i32 53, i8 %b53)
  %v54 = fcmp uno float %x, %y
  %b54 = zext i1 %v54 to i8
  call void @keep.i8(ptr %out, i32 54, i8 %b54)
  %v55 = fcmp ult float %x, %y
  %b55 = zext i1 %v55 to i8
  call void @keep.i8(ptr %out, i32 55, i8 %b55)
  %v56 = fptosi float %x to i32
  call void @keep.i32(ptr %out, i32 56, i32 %v56)
  %v57 = fptoui float %x to i32
  call void @keep.i32(ptr %out, i32 57, i32 %v57)
  %v58 = sitofp i32 %m to float
  call void @keep.float(ptr %out, i32 58, float %v58)
  %v59 = uitofp i32 %m to float
  call void @keep.float(ptr %out, i32 59, float %v59)
  %v60 = fpext float %x to double
  call void @keep.double(ptr %out, i32 60, double %v60)
  %v61 = fptrunc float %x to half
  call void @keep.half(ptr %out, i32 61, half %v61)
  %v69 = call float @llvm.minimum(float %x, float %y)
  call void @keep.float(ptr %out, i32 69, float %v69)
  %v70 = call float @llvm.maximum(float %x, float %y)
  call void @keep.float(ptr %out, i32 70, float %v70)
  %v71 = select i1 true, i32 %m, i32 poison
  call void @keep.i32(ptr %out, i32 71, i32 %v71)
  %short = fptrunc float %y to half
  %v72 = fpext half %short to float
  call void @keep.float(ptr %out, i32 72, float %v72)
  %word = load i64, ptr %c
  %byte = trunc i64 %word to i8
  %v73 = zext i8 %byte to i32
  call void @keep.i32(ptr %out, i32 73, i32 %v73)
  ret void
}

define internal void @keep.i8(ptr %out, i32 %index, i8 %value) {
  %at = getelementptr i64, ptr %out, i32 %index
  store i8 %value, ptr %at
  ret void
}

define internal void @keep.i16(ptr %out, i32 %index, i16 %value) {
  %at = getelementptr i64, ptr %out, i32 %index
  store i16 %value, ptr %at
  ret void
}

define internal void @keep.i32(ptr %out, i32 %index, i32 %value) {
  %at = getelementptr i64, ptr %out, i32 %index
  store i32 %value, ptr %at
  ret void
}

define internal void @keep.i64(ptr %out, i32 %index, i64 %value) {
  %at = getelementptr i64, ptr %out, i32 %index
  store i64 %value, ptr %at
  ret void
}

define internal void @keep.half(ptr %out, i32 %index, half %value) {
  %at = getelementptr i64, ptr %out, i32 %index
  store half %value, ptr %at
  ret void
}

define internal void @keep.float(ptr %out, i32 %index, float %value) {
  %at = getelementptr i64, ptr %out, i32 %index
  store float %value, ptr %at
  ret void
}

define internal void @keep.double(ptr %out, i32 %index, double %value) {
  %at = getelementptr i64, ptr %out, i32 %index
  store double %value, ptr %at
  ret void
}
