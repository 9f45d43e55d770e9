// `limit=N` replaces the first N nests of a file, and numbers the rest.
// DEFINE: %{remarks} = clang -O2 %with-loops -Rpass=lower-matrix -Rpass-missed=lower-matrix -c %s -o %t.o -mllvm
// RUN: %{remarks} -matlens=limit=0 2>&1 | FileCheck %s --check-prefix=NONE --implicit-check-not='Lowered with'
// NONE: limit.c:[[#@LINE+13]]:{{.*}} it is nest 1 of the file, and the limit is 0
// NONE: limit.c:[[#@LINE+13]]:{{.*}} it is nest 2 of the file
// NONE: limit.c:[[#@LINE+15]]:{{.*}} it is nest 3 of the file
// RUN: clang -O2 -c %s -o %t.plain && clang -O2 %with-loops -mllvm -matlens=limit=0 -c %s -o %t.o && cmp %t.plain %t.o
// RUN: %{remarks} -matlens=limit=2 2>&1 | FileCheck %s --check-prefix=TWO --implicit-check-not='Lowered with' --implicit-check-not='it is nest'
// TWO-COUNT-2: Lowered with
// TWO: it is nest 3 of the file, and the limit is 2
// RUN: %exits 1 %{remarks} -matlens=limit=few 2>&1 | grep "invalid matlens option 'limit=few'"

#define TIMES(y, x) for (int i = 0; i < n; i++) { float s = 0; for (int k = 0; k < n; k++) s += A[i * n + k] * x[k]; y[i] = s; }

// Two in one function, and one in the next.
void first(int n, const float *A, const float *x, float *restrict y, float *restrict z) {
  TIMES(y, x)
  TIMES(z, y)
}
void second(int n, const float *A, const float *x, float *restrict y) {
  TIMES(y, x)
}
