#include "net.h"

void dense(float *restrict y, const float *x, const float *w, int rows, int inputs, int outputs) {
  for (int r = 0; r < rows; ++r)
    for (int o = 0; o < outputs; ++o) {
      float sum = 0;
      for (int i = 0; i < inputs; ++i)
        sum += x[r * inputs + i] * w[i * outputs + o];
      y[r * outputs + o] = sum;
    }
}

void relu(float *x, int count) {
  for (int i = 0; i < count; ++i)
    x[i] = x[i] > 0 ? x[i] : 0;
}
