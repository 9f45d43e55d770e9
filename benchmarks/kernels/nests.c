// Plain loop nests of run-time size n, all with one signature. The build renames
// them for each compiler.

#include <stdint.h>

#define JOIN(A, B) A##B
#define NAMED(Who, Name) JOIN(Who, Name)
#define NEST(Name, In, Out)                                                    \
  void NAMED(WHO, _##Name)(const In *a, const In *b, Out *c, int n)
#define FOR(I) for (int I = 0; I < n; ++I)

NEST(ijk, float, float) {
  FOR(i) FOR(j) {
    float sum = 0;
    FOR(k) sum += a[i * n + k] * b[k * n + j];
    c[i * n + j] = sum;
  }
}

NEST(ijk_double, double, double) {
  FOR(i) FOR(j) {
    double sum = 0;
    FOR(k) sum += a[i * n + k] * b[k * n + j];
    c[i * n + j] = sum;
  }
}

NEST(ikj, float, float) {
  FOR(i) {
    FOR(j) c[i * n + j] = 0;
    FOR(k) FOR(j) c[i * n + j] += a[i * n + k] * b[k * n + j];
  }
}

NEST(transposed_b, float, float) {
  FOR(i) FOR(j) {
    float sum = 0;
    FOR(k) sum += a[i * n + k] * b[j * n + k];
    c[i * n + j] = sum;
  }
}

NEST(int8, int8_t, int32_t) {
  FOR(i) FOR(j) {
    int32_t sum = 0;
    FOR(k) sum += (uint8_t)a[i * n + k] * b[j * n + k];
    c[i * n + j] = sum;
  }
}

NEST(matvec, float, float) {
  FOR(i) {
    float sum = 0;
    FOR(j) sum += a[i * n + j] * b[j];
    c[i] = sum;
  }
}

NEST(matvec_int8, int8_t, int32_t) {
  FOR(i) {
    int32_t sum = 0;
    FOR(j) sum += a[i * n + j] * b[j];
    c[i] = sum;
  }
}

NEST(matvec_transposed, double, double) {
  FOR(j) c[j] = 0;
  FOR(i) FOR(j) c[j] += a[i * n + j] * b[i];
}

NEST(row_sums, float, float) {
  FOR(i) {
    float sum = 0;
    FOR(j) sum += a[i * n + j];
    c[i] = sum;
  }
}

NEST(row_maxima, int32_t, int32_t) {
  FOR(i) {
    int32_t most = 0;
    FOR(j) most = a[i * n + j] > most ? a[i * n + j] : most;
    c[i] = most;
  }
}

NEST(column_sums, float, float) {
  FOR(j) c[j] = 0;
  FOR(i) FOR(j) c[j] += a[i * n + j];
}

NEST(add, float, float) {
  FOR(i) FOR(j) c[i * n + j] = a[i * n + j] + b[i * n + j];
}

NEST(add_transposed, float, float) {
  FOR(i) FOR(j) c[i * n + j] = a[i * n + j] + b[j * n + i];
}

NEST(outer_product, float, float) { FOR(i) FOR(j) c[i * n + j] = a[i] * b[j]; }
