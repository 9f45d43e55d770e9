// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: cp %S/tuning.json .

// Each product follows its own entry, and only on the entry's machine.
// RUN: matlens report %s %avx2 --tuning tuning.json --root . -o report.json
// RUN: matlens report report.json | FileCheck %s
// RUN: grep -A1 '"tuning": \[' report.json | grep '"tuning.json"'
// RUN: matlens report %s %avx2 --tuning tuning.json --contract | not grep 'tuning file'
// RUN: matlens report %s %avx2 --tuning tuning.json --tile 8x1x1 | not grep 'tuning file'
// RUN: matlens report %s %avx2 --tuning tuning.json --vector-bits 128 | not grep 'tuning file'

// `lower` and the plugin read it too.
// RUN: matlens lower %s %avx2 --function single --target tiles --tile 8x3x2 --emit asm -o given.s
// RUN: matlens lower %s %avx2 --function single --tuning tuning.json --emit asm | cmp - given.s
// RUN: matlens lower %s %avx2 --function single --emit asm -o planned.s && not cmp -s planned.s given.s
// RUN: clang -O2 --target=x86_64-linux-gnu -march=x86-64-v3 -fenable-matrix -g -S -emit-llvm %s -o plain.ll -Xclang -disable-llvm-passes
// RUN: opt -load-pass-plugin %plugin -passes='sroa,matlens<tuning=tuning.json>' -disable-output plain.ll \
// RUN:   -pass-remarks-output=remarks.yaml
// RUN: grep 'the tuning file chooses 8x3x2' remarks.yaml

// A baseline finds the file from any directory.
// RUN: matlens check %s %avx2 --tuning tuning.json --root . --baseline base.json --update
// RUN: cd / && matlens check %s --root %t --baseline %t/base.json | grep '2 unchanged' && cd %t

// A search replaces what the file has for that function and machine, and no more.
// RUN: matlens bench %s --tune --tuning tuning.json --function single --target auto --time 1 \
// RUN:   --format json=bench.json | FileCheck %s --check-prefix=TUNE
// TUNE:      function product choice tried before after
// TUNE-NEXT: single float 24x12x10 {{as planned|vector|[0-9]+x[0-9]+x[0-9]+}} {{[1-9][0-9]*}}
// RUN: %python %S/../../render/check_report.py %schema bench.json
// RUN: grep -c x86-64-v3 tuning.json | grep -x 3
// RUN: matlens verify %s --tuning tuning.json --function single --target auto --cases 3

// RUN: %exits 2 matlens bench %s --tune --tile 4x4x4
// RUN: %exits 1 matlens lower %s --tuning missing.json 2>&1 | grep 'missing.json: error: cannot open it'
// RUN: cp report.json kept.json
// RUN: %exits 1 matlens bench %s --tune --tuning report.json 2>&1 | grep 'this is not a tuning file'
// RUN: cmp report.json kept.json
// RUN: sed 's/"schema": 1/"schema": 2/' tuning.json > newer.json
// RUN: %exits 1 matlens report %s --tuning newer.json 2>&1 | grep 'has schema 2, and this matlens reads up to schema 1'
// RUN: sed 's/8x3x2/0x3x2/' %S/tuning.json > edited.json
// RUN: %exits 1 matlens report %s --tuning edited.json 2>&1 | grep 'expected a tile such as'
// RUN: not opt -load-pass-plugin %plugin -passes='matlens<tuning=edited.json>' -disable-output plain.ll 2>&1 \
// RUN:   | grep 'expected a tile such as'
typedef float left __attribute__((matrix_type(24, 10)));
typedef float right __attribute__((matrix_type(10, 12)));
typedef float result __attribute__((matrix_type(24, 12)));

// CHECK-DAG: line [[#@LINE+2]]: fused in 8x3x2 tiles
void single(result *restrict c, const left *a, const right *b) {
  *c = *a * *b;
}

// CHECK-DAG: line [[#@LINE+4]]: the tuning file chooses vector
// CHECK-DAG: line [[#@LINE+4]]: the tuning file chooses 16x2x5
// CHECK-DAG: line [[#@LINE+3]]: fused in 16x2x5 tiles
void twice(result *restrict c, const left *a, const right *b) {
  c[0] = a[0] * b[0];
  c[1] = a[1] * b[1];
}
