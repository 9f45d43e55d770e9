// An operand may stay in registers only while no loop over k reads it. Whether
// there is one depends on K, the step, and what the sums start from.

// RUN: for tile in 1x1x1 1x1x2 1x1x3 1x1x4 1x1x5 2x2x2 4x4x3 4x4x4; do \
// RUN:   matlens verify %s --target tiles --tile $tile --vector-bits 128 --reassoc --cases 3 || exit 1; done
// RUN: %if x86_64 %{ matlens verify %s --cpu x86-64-v4 --vector-bits 128 --cases 3 %}

#define DOT(type, K) \
  typedef type row_##type##K __attribute__((matrix_type(1, K))); \
  typedef type column_##type##K __attribute__((matrix_type(K, 1))); \
  type dot_##type##K(row_##type##K *a, row_##type##K *b, column_##type##K *c) { return ((*a + *b) * *c)[0][0]; }

DOT(long, 4)
DOT(long, 5)
DOT(float, 8)
DOT(float, 11)

void onto_a_start(int c[restrict 8][5], signed char a[8][10], signed char b[10][5]) {
  for (int i = 0; i < 8; ++i)
    for (int j = 0; j < 5; ++j) {
      int sum = 0;
      for (int k = 0; k < 10; ++k)
        sum -= a[i][k] * b[k][j];
      c[i][j] = sum;
    }
}
