// REQUIRES: x86_64
#include "product.h"

// RUN: matlens lower %s --target amx --cpu graniterapids --emit asm | FileCheck %s --implicit-check-not='1024-byte'
// RUN: matlens verify %s --target amx --cpu graniterapids --cases 4 | FileCheck %s --check-prefix=VERIFY
// VERIFY: 8 ok, 0 wrong, 0 not run

// One configuration, and four sums that stay in their tiles across K.
// CHECK-LABEL: deep:
// CHECK:         ldtilecfg
// CHECK-COUNT-4: tilezero
// CHECK-NOT:     {{ldtilecfg|tilestored}}
// CHECK:         Inner Loop Header
// CHECK-NOT:     {{ldtilecfg|tilestored}}
// CHECK:         tdpbssd
// CHECK-NOT:     {{ldtilecfg|tilestored}}
// CHECK:         {{jne|jb}}
// CHECK-COUNT-4: tilestored
// CHECK-NOT:     {{ldtilecfg|tilestored}}
// CHECK:         tilerelease
PRODUCT(deep, int, signed char, signed char, 32, 32, 1024)

// The unit multiplies the transposes, so the right operand's sign comes first.
// CHECK-LABEL: signed_unsigned:
// CHECK:       tdpbusd
PRODUCT(signed_unsigned, int, signed char, unsigned char, 17, 33, 65)
// CHECK-LABEL: unsigned_signed:
// CHECK:       tdpbsud
PRODUCT(unsigned_signed, int, unsigned char, signed char, 1, 16, 3)
// CHECK-LABEL: both_unsigned:
// CHECK:       tdpbuud
PRODUCT(both_unsigned, int, unsigned char, unsigned char, 40, 1, 64)
// CHECK-LABEL: halves:
// CHECK:       tdpfp16ps
PRODUCT(halves, float, _Float16, _Float16, 20, 18, 35)
// CHECK-LABEL: bfloats:
// CHECK:       tdpbf16ps
PRODUCT(bfloats, float, __bf16, __bf16, 33, 16, 40)

// LLVM cannot load 8n + 1 bfloats at once on these CPUs.
PRODUCT(nine_bfloats, float, __bf16, __bf16, 9, 2, 25)

// Several blocks of K, whose sums wait in memory.
PRODUCT(deeper, int, signed char, signed char, 5, 3, 2100)
