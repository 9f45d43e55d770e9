// No vector wider than a register reaches the back end, whatever the operation.
// RUN: for target in vector tiles auto; do \
// RUN:   matlens lower %s %avx2 --target $target -o %t.ll -- -g0 -DN=64 && \
// RUN:   not grep -E '<([4-9][0-9]|[0-9]{3,}) x ' %t.ll || exit 1; done
// RUN: matlens verify %s --cases 3 -- -DN=40

// Code size does not grow with the matrix: both sizes end in the same edge tiles.
// RUN: matlens lower %s %avx2 --tile 16x4x4 -o %t.small -- -g0 -DN=128
// RUN: matlens lower %s %avx2 --tile 16x4x4 -o %t.large -- -g0 -DN=512
// RUN: test $(grep -c ' = ' %t.large) -le $(($(grep -c ' = ' %t.small) * 11 / 10))
typedef float m __attribute__((matrix_type(N, N)));
typedef short s __attribute__((matrix_type(N, N)));

void copy(m *c, const m *a) { *c = *a; }
void sum(m *c, const m *a, const m *b) { *c = *a + *b * 2.0f; }
void convert(s *c, const s *a) { *c = (s)((m)*a / 2.0f); }
void turn(m *c, const m *a) { *c = __builtin_matrix_transpose(*a); }
void product(m *c, const m *a, const m *b) { *c = *a * *b + *c; }
float element(m *a, int i) { return ((*a)[i][i] = 1) + (*a)[0][i]; }
void swap(m *a, m *b, int n) {
  m x = *a, y = *b;
  for (int i = 0; i < n; ++i) {
    m t = x + 1.0f;
    x = y;
    y = t;
  }
  *a = x;
  *b = y;
}
