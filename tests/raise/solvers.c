// The kernels of dense linear algebra as benchmark suites write them: sizes and
// arrays are parameters that may overlap, and every sum lives in memory.

// RUN: matlens report %s --target tiles | FileCheck %s --implicit-check-not="left alone"
// RUN: matlens verify %s --target auto,tiles,vector --cpu x86-64-v3 --cases 4
// RUN: matlens verify %s --target tiles --cpu x86-64-v4 --set m=37 --set n=21 --set p=19 --set q=5 --cases 4

// CHECK-COUNT-10: loops are raised

void scaled_product(int m, int n, int p, double alpha, double beta,
                    double C[m][n], double A[m][p], double B[p][n]) {
  for (int i = 0; i < m; i++) {
    for (int j = 0; j < n; j++)
      C[i][j] *= beta;
    for (int k = 0; k < p; k++)
      for (int j = 0; j < n; j++)
        C[i][j] += alpha * A[i][k] * B[k][j];
  }
}

void two_products(int m, int n, int p, int q, double alpha, double beta,
                  double T[m][n], double A[m][p], double B[p][n],
                  double C[n][q], double D[m][q]) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      T[i][j] = 0;
      for (int k = 0; k < p; ++k)
        T[i][j] += alpha * A[i][k] * B[k][j];
    }
  for (int i = 0; i < m; i++)
    for (int j = 0; j < q; j++) {
      D[i][j] *= beta;
      for (int k = 0; k < n; ++k)
        D[i][j] += T[i][k] * C[k][j];
    }
}

void padded_rows(int m, int n, int p, float E[40][50], float A[40][60],
                 float B[60][50]) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      E[i][j] = 0;
      for (int k = 0; k < p; ++k)
        E[i][j] += A[i][k] * B[k][j];
    }
}

void normal_equations(int m, int n, double A[m][n], double x[n], double y[n],
                      double t[m]) {
  for (int i = 0; i < n; i++)
    y[i] = 0;
  for (int i = 0; i < m; i++) {
    t[i] = 0;
    for (int j = 0; j < n; j++)
      t[i] = t[i] + A[i][j] * x[j];
    for (int j = 0; j < n; j++)
      y[j] = y[j] + A[i][j] * t[i];
  }
}

void both_sides(int m, int n, double A[n][m], double s[m], double u[n],
                double v[m], double r[n]) {
  for (int i = 0; i < m; i++)
    s[i] = 0;
  for (int i = 0; i < n; i++) {
    u[i] = 0;
    for (int j = 0; j < m; j++) {
      s[j] = s[j] + r[i] * A[i][j];
      u[i] = u[i] + A[i][j] * v[j];
    }
  }
}

void plain_and_transposed(int n, double x1[n], double x2[n], double y1[n],
                          double y2[n], double A[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      x1[i] = x1[i] + A[i][j] * y1[j];
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      x2[i] = x2[i] + A[j][i] * y2[j];
}

#define TWO_SUMS(NAME, RESTRICT)                                               \
  void NAME(int n, double alpha, double beta, double A[RESTRICT n][n],         \
            double B[RESTRICT n][n], double t[RESTRICT n],                     \
            double x[RESTRICT n], double y[RESTRICT n]) {                      \
    for (int i = 0; i < n; i++) {                                              \
      t[i] = 0;                                                                \
      y[i] = 0;                                                                \
      for (int j = 0; j < n; j++) {                                            \
        t[i] = A[i][j] * x[j] + t[i];                                          \
        y[i] = B[i][j] * x[j] + y[i];                                          \
      }                                                                        \
      y[i] = alpha * t[i] + beta * y[i];                                       \
    }                                                                          \
  }
TWO_SUMS(two_sums, )
TWO_SUMS(two_sums_apart, restrict)
