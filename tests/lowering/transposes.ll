; RUN: matlens report %s %avx2 --target vector -o %t.json --format json
; RUN: matlens report %t.json --function 'gone_*' | FileCheck %s --check-prefix=GONE --implicit-check-not=exposed
; RUN: matlens report %t.json --function lifted_sum | FileCheck %s --check-prefix=SUM
; RUN: matlens report %t.json --function lifted_product | FileCheck %s --check-prefix=PRODUCT
; RUN: matlens verify %s --cases 4

; GONE-DAG: gone_twice 4 4 0 0
define void @gone_twice(ptr %a, ptr %c) {
  %x = load <16 x float>, ptr %a, align 4
  %t = call <16 x float> @llvm.matrix.transpose(<16 x float> %x, i32 4, i32 4)
  %u = call <16 x float> @llvm.matrix.transpose(<16 x float> %t, i32 4, i32 4)
  store <16 x float> %u, ptr %c, align 4
  ret void
}

; (A' k + 2')' = A k + 2, with one broadcast of k.
; GONE-DAG: gone_scaled 3 3 6 1
define void @gone_scaled(ptr %a, float %k, ptr %c) {
  %x = load <12 x float>, ptr %a, align 4
  %t = call <12 x float> @llvm.matrix.transpose(<12 x float> %x, i32 4, i32 3)
  %one = insertelement <12 x float> poison, float %k, i64 0
  %all = shufflevector <12 x float> %one, <12 x float> poison, <12 x i32> zeroinitializer
  %two = call <12 x float> @llvm.matrix.transpose(<12 x float> splat (float 2.0), i32 4, i32 3)
  %m = fmul <12 x float> %t, %all
  %s = fadd <12 x float> %m, %two
  %u = call <12 x float> @llvm.matrix.transpose(<12 x float> %s, i32 3, i32 4)
  store <12 x float> %u, ptr %c, align 4
  ret void
}

; (A' B')' = B A: the 16 shuffles are the product's broadcasts.
; GONE-DAG: gone_product 8 4 28 16
define void @gone_product(ptr %a, ptr %b, ptr %c) {
  %x = load <16 x float>, ptr %a, align 4
  %y = load <16 x float>, ptr %b, align 4
  %t = call <16 x float> @llvm.matrix.transpose(<16 x float> %x, i32 4, i32 4)
  %u = call <16 x float> @llvm.matrix.transpose(<16 x float> %y, i32 4, i32 4)
  %p = call <16 x float> @llvm.matrix.multiply(<16 x float> %t, <16 x float> %u, i32 4, i32 4, i32 4)
  %v = call <16 x float> @llvm.matrix.transpose(<16 x float> %p, i32 4, i32 4)
  store <16 x float> %v, ptr %c, align 4
  ret void
}

; SUM:      transpose.4x4.float(
; SUM-NEXT:  fadd.4x4.float(
; SUM-NEXT:   load(addr %a),
; SUM-NEXT:   load(addr %b))),
; SUM:      declined line {{[0-9]+}}: exposed transpose
; SUM-NOT:  exposed
define void @lifted_sum(ptr %a, ptr %b, ptr %c) {
  %x = load <16 x float>, ptr %a, align 4
  %y = load <16 x float>, ptr %b, align 4
  %t = call <16 x float> @llvm.matrix.transpose(<16 x float> %x, i32 4, i32 4)
  %u = call <16 x float> @llvm.matrix.transpose(<16 x float> %y, i32 4, i32 4)
  %s = fadd <16 x float> %t, %u
  store <16 x float> %s, ptr %c, align 4
  ret void
}

; A' B' = (B A)', whose result is smaller than A.
; PRODUCT:      transpose.4x4.float(
; PRODUCT-NEXT:  multiply.4x8.8x4.float(
; PRODUCT-NEXT:   load(addr %b),
; PRODUCT-NEXT:   load(addr %a))),
define void @lifted_product(ptr %a, ptr %b, ptr %c) {
  %x = load <32 x float>, ptr %a, align 4
  %y = load <32 x float>, ptr %b, align 4
  %t = call <32 x float> @llvm.matrix.transpose(<32 x float> %x, i32 8, i32 4)
  %u = call <32 x float> @llvm.matrix.transpose(<32 x float> %y, i32 4, i32 8)
  %p = call <16 x float> @llvm.matrix.multiply(<32 x float> %t, <32 x float> %u, i32 4, i32 8, i32 4)
  store <16 x float> %p, ptr %c, align 4
  ret void
}
