// The machine code that clang makes with the plugin, run on the unit or under a trap.
// REQUIRES: x86_64
// RUN: for level in -O0 -O2 -Oz '-O2 -mtune=znver4' '-O0 -Xclang -disable-O0-optnone' '-O2 -flto -fuse-ld=lld'; do \
// RUN:   clang $level -mamx-tile -mamx-int8 -mamx-bf16 -fenable-matrix %with-loops -mllvm -matlens=target=amx --rtlib=compiler-rt %s -o %t && \
// RUN:   llvm-objdump -d %t | FileCheck %s && %with-amx %t || exit 1; done
// CHECK-DAG: tdpbssd
// CHECK-DAG: tdpbsud
// CHECK-DAG: tdpbusd
// CHECK-DAG: tdpbuud
// CHECK-DAG: tdpbf16ps

// What `lower` writes is right whatever compiles it.
// RUN: matlens lower %s --target amx -o %t.ll -- -mamx-tile -mamx-int8 -mamx-bf16
// RUN: clang -O0 --rtlib=compiler-rt %t.ll -o %t && %with-amx %t
#include "product.h"

#define CHECKED(name, Sum, Left, Right, M, N, K) \
  __attribute__((noinline)) PRODUCT(name, Sum, Left, Right, M, N, K) \
  __attribute__((annotate("matlens-off"))) static int check_##name(void) { \
    static Left a[M * K]; \
    static Right b[K * N]; \
    static Sum c[M * N]; \
    for (int i = 0; i < M * K; ++i) a[i] = (Left)(i * 37 % 251 - 125); \
    for (int i = 0; i < K * N; ++i) b[i] = (Right)(i * 101 % 241 - 120); \
    name(c, a, b); \
    for (int i = 0; i < M * N; ++i) { \
      Sum sum = 0; \
      for (int k = 0; k < K; ++k) sum += (Sum)a[k * M + i % M] * (Sum)b[i / M * K + k]; \
      if (c[i] != sum) return 1; \
    } \
    return 0; \
  }
CHECKED(whole, int, signed char, signed char, 32, 32, 128)
CHECKED(ragged, int, signed char, unsigned char, 37, 21, 70)
CHECKED(deep, int, unsigned char, signed char, 17, 40, 1100)
CHECKED(big, int, unsigned char, unsigned char, 144, 130, 128)
CHECKED(bfloats, float, __bf16, __bf16, 33, 18, 40)

int main(void) { return check_whole() + check_ragged() + check_deep() + check_big() + check_bfloats(); }
