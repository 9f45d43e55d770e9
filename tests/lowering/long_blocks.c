// A very long run of matrix code is cut into blocks, and computes the same.
// REQUIRES: x86_64
// RUN: clang -O2 -fenable-matrix -fPIC -fpass-plugin=%plugin -S -emit-llvm %s -o - | grep -c blockaddress | FileCheck %s
// CHECK: {{^([5-9]|[1-9][0-9])$}}
// RUN: clang -O2 -fenable-matrix -fPIC -fpass-plugin=%plugin %s -o %t && %t
// RUN: matlens verify %s --function powers --target auto --cases 2
// RUN: matlens bench %s --function powers --target auto --time 1

typedef int M __attribute__((matrix_type(4, 4)));

#define TEN(X) X X X X X X X X X X

__attribute__((noinline)) void powers(M *restrict out, const M *restrict in) {
  M t = *in++;
  TEN(TEN(t = t * *in++;))
  *out = t;
}

// Each factor adds 1 to one element beside the diagonal.
M factors[101], result;
int main(void) {
  for (int n = 0; n < 101; ++n) {
    for (int i = 0; i < 4; ++i)
      factors[n][i][i] = 1;
    factors[n][0][3] = 1;
  }
  powers(&result, factors);
  return result[0][3] != 101 || result[2][2] != 1 || result[3][0] != 0;
}
