#include "net.h"

#include <stdio.h>

static float images[Images * Pixels], w1[Pixels * Hidden], w2[Hidden * Digits];
static float scores[Images * Digits];

static void invent(float *x, int count) {
  for (int i = 0; i < count; ++i)
    x[i] = (i % 7 - 3) * 0.125f;
}

int main(void) {
  invent(images, Images * Pixels);
  invent(w1, Pixels * Hidden);
  invent(w2, Hidden * Digits);
  for (int batch = 0; batch < 1000; ++batch)
    classify(scores, images, w1, w2);
  printf("the first score is %g\n", scores[0]);
}
