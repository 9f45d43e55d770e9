enum { Images = 32, Pixels = 256, Hidden = 128, Digits = 10 };

void dense(float *restrict y, const float *x, const float *w, int rows,
           int inputs, int outputs);
void relu(float *x, int count);
void classify(float *scores, const float *images, const float *w1,
              const float *w2);
