// Sizes in a struct, and loops that count down.
// RUN: matlens verify %s --target auto | grep '1 ok'
#include <stdint.h>
typedef struct { uint16_t rows, cols; float *at; } Grid;
void flip(const Grid *in, Grid *out) {
  const float *p = in->at;
  uint32_t r = in->rows, c = in->cols, done = 0, left = r;
  float *base = out->at;
  do {
    float *q = base + done++;
    for (uint32_t k = c; k; k--, q += r) *q = *p++;
  } while (--left);
}
