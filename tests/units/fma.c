// Vulkan's own Fma may round twice. This one must give what the product's rounding lost.
// REQUIRES: spirv-tools, x86_64
// RUN: matlens lower %s --target spirv-khr --emit asm 2> %t.err | not grep Fma
// RUN: grep 'doubles is left out: a kernel cannot hold an `fma` of doubles' %t.err
// RUN: matlens verify %s --target spirv-khr --cases 200 | FileCheck %s
// CHECK: floats {{.*}} ok
// CHECK: halves {{.*}} ok
#include "product.h"

static inline PRODUCT(product, int, signed char, signed char, 2, 2, 2)

#define FUSED(name, type) \
  void name(int *restrict c, signed char *a, type *restrict out, type x, type y, type z) { \
    product(c, a, a); \
    out[0] = __builtin_elementwise_fma(x, y, (type)-(type)(x * y)); \
    out[1] = __builtin_elementwise_fma(x, y, z); \
  }
FUSED(floats, float)
FUSED(halves, _Float16)
FUSED(doubles, double)
