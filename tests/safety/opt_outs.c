// What forbids a transformation leaves the code as plain clang makes it, and a remark says why.
// REQUIRES: x86_64
// DEFINE: %{same} = same() { clang -O2 "$@" -S %s -o %t.plain && \
// DEFINE:   clang -O2 "$@" %with-loops -S %s -o %t.ours && cmp %t.plain %t.ours && \
// DEFINE:   clang -O2 "$@" %with-loops -Rpass-missed=lower-matrix -S %s -o %t.ours 2>&1; }; same
// RUN: clang -O2 %with-loops -Rpass=lower-matrix -S %s -o %t.ours 2>&1 | grep 'Lowered with'

// RUN: %{same} -mno-implicit-float | grep 'may not use vector registers'
// RUN: not grep '[xyz]mm' %t.ours
// RUN: %{same} -mgeneral-regs-only | grep 'may not use vector registers'
// RUN: %{same} --target=aarch64-linux-gnu -mgeneral-regs-only | grep 'may not use vector registers'
// RUN: %{same} -frounding-math -DFLOATS | grep 'floating-point environment'
// RUN: %{same} '-DBEFORE=__attribute__((optnone))' | grep 'left alone'
// RUN: %{same} '-DOUTER=_Pragma("clang loop vectorize(disable)")' | grep 'a pragma turns vectorization off'
// RUN: %{same} '-DINNER=_Pragma("clang loop vectorize(disable)")' | grep 'a pragma turns vectorization off'

// The annotation holds wherever the function is inlined.
// RUN: %{same} '-DBEFORE=__attribute__((annotate("matlens-off")))' | grep -c 'annotated with matlens-off' | grep -x 2
// RUN: %{same} '-DBEFORE=__attribute__((annotate("matlens-off"), always_inline)) static' | grep 'annotated with matlens-off'
// RUN: %{same} -fenable-matrix -DMATRIX '-DBEFORE=__attribute__((annotate("matlens-off")))'
// RUN: matlens report %s -- -DMATRIX '-DBEFORE=__attribute__((annotate("matlens-off")))' | grep "LLVM's own pass lowers it"

// Optimized IR can be `optnone` too.
// RUN: clang -O1 -S -emit-llvm %s -o - | sed 's/^attributes #0 = {/& noinline optnone/' | matlens report - | grep 'is `optnone`'

// Matrix types must be lowered all the same, but then without vector registers.
// RUN: clang -O2 -fenable-matrix -DMATRIX -mno-implicit-float %with-loops -S %s -o - | not grep '[xyz]mm'
#ifndef BEFORE
#define BEFORE
#endif
#ifndef OUTER
#define OUTER
#endif
#ifndef INNER
#define INNER
#endif
#ifdef FLOATS
typedef float number;
#else
typedef int number;
#endif

BEFORE void f(int n, const number *restrict A, const number *restrict x, number *restrict y) {
#ifdef MATRIX
  typedef number square __attribute__((matrix_type(4, 4)));
  *(square *)y = *(const square *)A * *(const square *)x;
#else
  OUTER for (int i = 0; i < n; i++) {
    number s = 0;
    INNER for (int k = 0; k < n; k++) s += A[i * n + k] * x[k];
    y[i] = s;
  }
#endif
}

void caller(int n, const number *restrict A, const number *restrict x, number *restrict y) { f(2 * n, A, x, y); }
