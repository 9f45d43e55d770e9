// Reports of one function at two sizes stay apart when they merge.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: matlens report %s %plain --set n=2 -o two.json && matlens report %s %plain --set n=5 -o five.json
// RUN: matlens report two.json five.json | FileCheck %s
// Each round loads and stores one register.
// CHECK: twice at n=5 5 5
// CHECK: twice at n=2 2 2
// RUN: matlens compare two.json five.json | grep -E '^  sizes +n=2 +n=5$'
// RUN: matlens check two.json five.json --baseline base.json --update
// RUN: matlens check five.json two.json --baseline base.json | grep -x 'Passed: 2 unchanged'

typedef double m __attribute__((matrix_type(4, 1)));
void twice(m *a, int n) {
  for (int i = 0; i < n; ++i)
    a[i] = a[i] * 2.0;
}
