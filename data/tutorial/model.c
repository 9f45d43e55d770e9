#include "net.h"

void classify(float *scores, const float *images, const float *w1, const float *w2) {
  float hidden[Images * Hidden];
  dense(hidden, images, w1, Images, Pixels, Hidden);
  relu(hidden, Images * Hidden);
  dense(scores, hidden, w2, Images, Hidden, Digits);
}
