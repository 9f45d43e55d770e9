// Runs `bfmmla` on an emulator. Small whole numbers make every sum exact.

// REQUIRES: qemu
// RUN: matlens lower %s --triple aarch64-linux-gnu --cpu neoverse-v1 --reassoc --emit obj -o %t.o -- -ffreestanding
// RUN: ld.lld %t.o -o %t
// RUN: qemu-aarch64 -cpu max %t

#include "bfloat_dots.c"

static float Got[M * N];
static __bf16 Left[M * K], Right[K * N];

__attribute__((optnone)) void _start(void) {
  long Status = 0;
  FOR(i, M *K) Left[i] = (float)(i * 37 % 101 - 50);
  FOR(i, K *N) Right[i] = (float)(i * 91 % 103 - 51);
  FOR(i, M *N) Got[i] = i;
  product(Got, Left, Right);
  FOR(i, M) FOR(j, N) {
    int Sum = i * N + j;
    FOR(k, K) Sum += (int)Left[i * K + k] * (int)Right[k * N + j];
    Status |= Sum != Got[i * N + j];
  }
  // System call 93 is exit.
  __asm__ volatile("mov x0, %0; mov x8, 93; svc 0" : : "r"(Status) : "x0", "x8");
}
