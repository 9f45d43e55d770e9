// Narrow integers use each CPU's dot instruction, and come out exact even at the
// extremes, where a saturating one would not.

// REQUIRES: x86_64
// RUN: matlens lower %s --target tiles --cpu x86-64 --emit asm -o - | FileCheck %s --check-prefix=WORDS
// RUN: matlens lower %s --target tiles --cpu x86-64-v3 --emit asm -o - | FileCheck %s --check-prefix=WORDS
// RUN: matlens lower %s --target tiles --cpu alderlake --emit asm -o - | FileCheck %s --check-prefix=VNNI
// RUN: matlens lower %s --target tiles --triple aarch64-linux-gnu --cpu neoverse-n1 --emit asm -o - | FileCheck %s --check-prefix=ARM
// RUN: matlens lower %s --target tiles --triple aarch64-linux-gnu --cpu neoverse-v1 --emit asm -o - | FileCheck %s --check-prefix=MMLA
// RUN: matlens verify %s --cpu x86-64 --cases 4
// RUN: matlens verify %s --cpu alderlake --cases 4
// RUN: matlens verify %s --cpu icelake-server --cases 4

// WORDS-LABEL: signed_signed:
// WORDS: pmaddwd
// WORDS-LABEL: words:
// WORDS: pmaddwd
// VNNI-LABEL: unsigned_signed:
// VNNI: vpdpbusd
// VNNI-LABEL: signed_unsigned:
// VNNI: vpdpbusd
// ARM-LABEL: signed_signed:
// ARM: {{[[:space:]]}}sdot
// ARM-LABEL: unsigned_unsigned:
// ARM: udot
// MMLA-LABEL: signed_signed:
// MMLA: {{[[:space:]]}}smmla
// MMLA-LABEL: unsigned_unsigned:
// MMLA: ummla
// MMLA-LABEL: unsigned_signed:
// MMLA: usmmla
// MMLA-LABEL: signed_unsigned:
// MMLA: usmmla

enum { M = 9, N = 21, K = 35 };

#define FOR(I, N) for (int I = 0; I < (N); ++I)
#define PRODUCT(NAME, LEFT, RIGHT)                                             \
  void NAME(unsigned *restrict C, const LEFT *A, const RIGHT *B) {             \
    FOR(i, M) FOR(j, N) FOR(k, K)                                              \
    C[i * N + j] += A[i * K + k] * B[k * N + j];                               \
  }

PRODUCT(signed_signed, signed char, signed char)
PRODUCT(unsigned_unsigned, unsigned char, unsigned char)
PRODUCT(unsigned_signed, unsigned char, signed char)
PRODUCT(signed_unsigned, signed char, unsigned char)
PRODUCT(words, short, short)
