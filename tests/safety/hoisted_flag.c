// The loop clears *wanted, through `log`, before that decides whether a null pointer is followed.
// RUN: %runs-at-every-level
// RUN: clang -O1 %with-loops -Rpass=lower-matrix -c %s -o %t.o 2>&1 | grep 'Lowered with'
__attribute__((noinline)) void f(int *log, const int *wanted, const float *const *table, int n, float *y) {
  for (int i = 0; i < n; i++) {
    log[i] = 0;
    if (*wanted) {
      float s = 0;
      for (int j = 0; j < n; j++) s += (*table)[j * n + i];
      y[i] = s;
    }
  }
}
int entries[64] = {1};
float y[64];
const float *const *volatile none;
volatile int n = 64;
int main(void) { f(entries, entries, none, n, y); return y[0] != 0; }
