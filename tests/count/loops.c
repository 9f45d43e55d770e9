// Each body is one 2x2 product, 8 multiply-adds, so `macs` is 8 times its runs.
// RUN: matlens report %s --set n=10 --set flag=0 -o %t --format json
// RUN: matlens report %t --function 'known_*' | FileCheck %s --check-prefix=KNOWN --implicit-check-not=assumed
// RUN: matlens report %t --function 'open_*' | FileCheck %s --check-prefix=OPEN

// Unoptimized IR, whose counters live in memory, counts the same.
// RUN: clang -O0 -g -Xclang -fenable-matrix -S -emit-llvm %s -o %t.ll
// RUN: matlens report %t.ll --set n=10 --set flag=0 --function 'known_*' | FileCheck %s --check-prefix=KNOWN

typedef float m __attribute__((matrix_type(2, 2)));
#define BODY(p) (*(volatile m *)(p) = *(volatile m *)(p) * *(p))

// KNOWN-DAG: known_triangle {{.*}} 440{{$}}
void known_triangle(m *a, int n) {
  for (int i = 0; i < n; ++i)
    for (int j = 0; j <= i; ++j)
      BODY(a);
}

// 200 choose 3, times 8.
// KNOWN-DAG: known_tetrahedron {{.*}} 10,507,200{{$}}
void known_tetrahedron(m *a) {
  for (int i = 0; i < 200; ++i)
    for (int j = 0; j < i; ++j)
      for (int k = 0; k < j; ++k)
        BODY(a);
}

// KNOWN-DAG: known_huge {{.*}} 8,000,000,000,000,000{{$}}
void known_huge(m *a) {
  for (long i = 0; i < 1000000000; ++i)
    for (long j = 0; j < 1000000; ++j)
      BODY(a);
}

// 1, 2, 4, 8.
// KNOWN-DAG: known_doubling {{.*}} 32{{$}}
void known_doubling(m *a, int n) {
  for (int i = 1; i < n; i *= 2)
    BODY(a);
}

// 10, 7, 4, 1.
// KNOWN-DAG: known_downwards {{.*}} 32{{$}}
void known_downwards(m *a, int n) {
  for (int i = n; i > 0; i -= 3)
    BODY(a);
}

// KNOWN-DAG: known_pointers {{.*}} 80{{$}}
void known_pointers(m *a, int n) {
  for (m *p = a; p != a + n; ++p)
    BODY(p);
}

// 0, 3, 6, 9.
// KNOWN-DAG: known_every_third {{.*}} 32{{$}}
void known_every_third(m *a, int n) {
  for (int i = 0; i < n; ++i)
    if (i % 3 == 0)
      BODY(a);
}

// KNOWN-DAG: known_early_exit {{.*}} 48{{$}}
void known_early_exit(m *a, int n) {
  for (int i = 0; i < 1000; ++i) {
    if (i * i > 3 * n)
      break;
    BODY(a);
  }
}

// KNOWN-DAG: known_branch {{.*}} 8{{$}}
void known_branch(m *a, int flag) {
  BODY(a);
  if (flag)
    BODY(a + 1);
}

// OPEN-DAG: open_branch {{.*}} ~16{{$}}
// OPEN-DAG: assumed the branch at line [[#@LINE+3]] takes its costliest side
void open_branch(m *a, float *data) {
  BODY(a);
  if (*data > 0)
    BODY(a + 1);
}

// OPEN-DAG: open_list {{.*}} ~512{{$}}
// OPEN-DAG: assumed the loop at line [[#@LINE+3]] has an unknown trip count, taken as 64
struct link { struct link *next; m value; };
void open_list(struct link *p) {
  for (; p; p = p->next)
    BODY(&p->value);
}

// OPEN-DAG: open_loaded_bound {{.*}} ~512{{$}}
// OPEN-DAG: assumed size = 64, a loop bound
void open_loaded_bound(m *a, const int *size) {
  for (int i = 0; i < *size; ++i)
    BODY(a);
}

// OPEN-DAG: omitted calls to elsewhere are not counted
void elsewhere(m *);
void open_call(m *a) {
  BODY(a);
  elsewhere(a);
}

// OPEN-DAG: too many unlike iterations to sum; they are sampled
void open_sampled(m *a) {
  for (long i = 0; i < 1000000000; ++i)
    for (long j = 0; j < i; ++j)
      BODY(a);
}
