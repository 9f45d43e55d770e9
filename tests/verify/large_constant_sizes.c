// Too large for the literal reading. This also runs under a limit on virtual memory.
// RUN: ulimit -v 8000000 && matlens verify %s --target auto --format json=%t.json -- -O2 -march=native | FileCheck %s
// CHECK: ffn {{.*}}ok{{.*}} 2 cases against the original compiled natively
// RUN: grep '"reference": "native"' %t.json
void ffn(float y[restrict 128][3072], const float x[128][768], const float w[768][3072]) {
  for (int r = 0; r < 128; r++) for (int c = 0; c < 3072; c++) for (int p = 0; p < 768; p++) y[r][c] += x[r][p] * w[p][c];
}
