// Runs AArch64's dot and matrix instructions on an emulator, beside unoptimized loops.

// REQUIRES: qemu
// RUN: matlens lower %s --triple aarch64-linux-gnu --cpu neoverse-v1 --emit obj -o %t.o -- -ffreestanding
// RUN: ld.lld %t.o -o %t
// RUN: qemu-aarch64 -cpu max %t
// RUN: matlens lower %s --triple aarch64-linux-gnu --cpu neoverse-n1 --emit obj -o %t.o -- -ffreestanding
// RUN: ld.lld %t.o -o %t
// RUN: qemu-aarch64 -cpu max %t

#include "dots.c"

static unsigned Got[M * N];
static unsigned char Left[M * K], Right[K * N];

#define DIFFERS(NAME, LEFT, RIGHT)                                             \
  FOR(i, M *N) Got[i] = i;                                                     \
  NAME(Got, (LEFT *)Left, (RIGHT *)Right);                                     \
  FOR(i, M) FOR(j, N) {                                                        \
    unsigned Sum = i * N + j;                                                  \
    FOR(k, K) Sum += (LEFT)Left[i * K + k] * (RIGHT)Right[k * N + j];          \
    Status |= Sum != Got[i * N + j];                                           \
  }

__attribute__((optnone)) void _start(void) {
  long Status = 0;
  FOR(i, M *K) Left[i] = i < K ? 128 : i * 37;
  FOR(i, K *N) Right[i] = i % N == 0 ? 255 : i % N == 1 ? 128 : i * 91;
  DIFFERS(signed_signed, signed char, signed char)
  DIFFERS(unsigned_unsigned, unsigned char, unsigned char)
  DIFFERS(unsigned_signed, unsigned char, signed char)
  DIFFERS(signed_unsigned, signed char, unsigned char)
  // System call 93 is exit.
  __asm__ volatile("mov x0, %0; mov x8, 93; svc 0" : : "r"(Status) : "x0", "x8");
}
