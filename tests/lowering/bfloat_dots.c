// Products of bfloats use the CPU's instruction for them, but only where the sums
// may be taken in any order.

// REQUIRES: x86_64
// RUN: matlens lower %s --cpu cooperlake --reassoc --emit asm -o - | FileCheck %s --check-prefix=X86
// RUN: matlens lower %s --cpu cooperlake --emit asm -o - | FileCheck %s --check-prefix=STRICT
// RUN: matlens lower %s --triple aarch64-linux-gnu --cpu neoverse-v1 --reassoc --emit asm -o - | FileCheck %s --check-prefix=ARM
// RUN: matlens lower %s --triple aarch64-linux-gnu --cpu neoverse-v1 --emit asm -o - | FileCheck %s --check-prefix=STRICT
// RUN: matlens verify %s --cpu cooperlake --reassoc --cases 4

// X86: vdpbf16ps
// ARM: bfmmla
// STRICT-LABEL: product:
// STRICT-NOT: {{vdpbf16ps|bfmmla}}

enum { M = 19, N = 37, K = 35 };

#define FOR(I, N) for (int I = 0; I < (N); ++I)

void product(float *restrict C, const __bf16 *A, const __bf16 *B) {
  FOR(i, M) FOR(j, N) FOR(k, K)
  C[i * N + j] += (float)A[i * K + k] * (float)B[k * N + j];
}
