// The temporaries of raised loops stay out of the frame too, under any target, and so do
// the buffers of AMX.
// REQUIRES: x86_64
// RUN: for target in vector tiles auto amx; do for cpu in x86-64 sapphirerapids; do \
// RUN:   clang -O2 -march=$cpu %with-loops -mllvm -matlens=target=$target -Werror -Wframe-larger-than=4096 -c %s -o %t.o || exit 1; done; done
// RUN: matlens verify %s --cases 2 | grep '9 ok'
#define PRODUCT(N, c, a, b) \
  for (int i = 0; i < N; i++) for (int j = 0; j < N; j++) { \
    __typeof__(*c) s = 0; \
    for (int k = 0; k < N; k++) s += a[i * N + k] * b[j * N + k]; \
    c[i * N + j] = s > 0 ? s : 0; \
  }
void twice(float *restrict c, float *restrict d, const float *a, const float *b) { PRODUCT(40, c, a, b) PRODUCT(36, d, c, b) }
void doubles(double *restrict c, const double *a, const double *b) { PRODUCT(48, c, a, b) }
void bytes(int *restrict c, const signed char *a, const signed char *b) { PRODUCT(50, c, a, b) }
