// A whole program, built with the plugin, that asks for AMX and then uses it.
// REQUIRES: x86_64
// RUN: for level in -O0 -O2; do \
// RUN:   clang $level -std=c11 -Wall -Wextra -Werror -I%include -march=x86-64 -fenable-matrix -fpass-plugin=%plugin \
// RUN:     -mllvm -matlens=target=amx %s -o %t && llvm-objdump -d %t | FileCheck %s && %t > %t.out && \
// RUN:   if grep -qw amx_int8 /proc/cpuinfo; then grep right %t.out; else grep 'no AMX' %t.out; fi || exit 1; done
// CHECK: <product>:
// CHECK: ldtilecfg
// CHECK: tdpbssd
// CHECK: tilerelease

// RUN: for language in '-xc -std=c89' '-xc++ -std=c++20'; do \
// RUN:   echo 'int ask(void) { return matlens_request_amx(); }' | \
// RUN:   clang $language -pedantic -Wall -Wextra -Werror -include %include/matlens/amx.h -c - -o %t.o || exit 1; done
#include "product.h"

#include <matlens/amx.h>
#include <stdio.h>
#include <string.h>

enum { M = 37, N = 21, K = 70 };
__attribute__((noinline, target("amx-tile,amx-int8"))) PRODUCT(product, int, signed char, signed char, M, N, K)

int main(void) {
  static signed char a[M * K], b[K * N];
  static int c[M * N];
  int refusal = matlens_request_amx();
  if (refusal)
    return printf("no AMX: %s\n", strerror(refusal)) < 0;
  for (int i = 0; i < M * K; ++i)
    a[i] = i * 37 % 256 - 128;
  for (int i = 0; i < K * N; ++i)
    b[i] = i * 101 % 256 - 128;
  product(c, a, b);
  for (int i = 0; i < M * N; ++i) {
    int sum = 0;
    for (int k = 0; k < K; ++k)
      sum += a[k * M + i % M] * b[i / M * K + k];
    if (c[i] != sum)
      return 1;
  }
  return puts("right") < 0;
}
