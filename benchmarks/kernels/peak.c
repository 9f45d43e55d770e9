// As many multiply-adds as the core can do: independent ones, in its widest
// registers. Returns how many floats it has worked on.

#if defined(__AVX512F__)
enum { Lanes = 16 };
#elif defined(__AVX__)
enum { Lanes = 8 };
#else
enum { Lanes = 4 };
#endif
enum { Chains = 12, Rounds = 4096 };

typedef float vector __attribute__((vector_size(4 * Lanes)));

__attribute__((min_vector_width(32 * Lanes))) long peak(vector *data) {
  vector sums[Chains], factor = data[Chains], term = data[Chains + 1];
  for (int i = 0; i < Chains; ++i)
    sums[i] = data[i];
  for (int round = 0; round < Rounds; ++round)
    for (int i = 0; i < Chains; ++i)
      sums[i] = sums[i] * factor + term;
  for (int i = 0; i < Chains; ++i)
    data[i] = sums[i];
  return (long)Rounds * Chains * Lanes;
}
