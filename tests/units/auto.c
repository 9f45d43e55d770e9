// `auto` uses AMX only where it is allowed, keeps the result and wins.
#include "product.h"
PRODUCT(bytes, int, signed char, signed char, 64, 64, 64)
PRODUCT(bfloats, float, __bf16, __bf16, 64, 64, 64)
PRODUCT(tiny, int, signed char, signed char, 2, 2, 2)

// RUN: report() { matlens report %s --triple x86_64-linux-gnu "$@"; }
// RUN: report --cpu sapphirerapids | FileCheck %s --check-prefix=UNASKED --implicit-check-not='matrix ops'
// UNASKED: traps unless the program has asked the kernel for it; --allow-amx

// RUN: report --cpu sapphirerapids --allow-amx | FileCheck %s --check-prefix=ALLOWED
// ALLOWED-DAG: {{^}}bytes {{.*}} 262,144 16 100%
// ALLOWED-DAG: {{^}}bfloats {{.*}} 262,144 0 -
// ALLOWED-DAG: {{^}}tiny {{.*}} 8 0 -
// ALLOWED-DAG: AMX sums in its own order
// ALLOWED-DAG: the cost model gives AMX

// RUN: report --cpu sapphirerapids --allow-amx --reassoc | FileCheck %s --check-prefix=REASSOC
// REASSOC: {{^}}bfloats {{.*}} 262,144 32 100%

// RUN: report --cpu x86-64-v3 --allow-amx | FileCheck %s --check-prefix=OLD --implicit-check-not='matrix ops'
// OLD: this CPU has no amx-int8; it came with sapphirerapids
// RUN: report --cpu x86-64-v3 | not grep AMX

// The plugin cannot change the CPU, so it declines in a remark.
// RUN: clang --target=x86_64-linux-gnu -O2 -fenable-matrix -fpass-plugin=%plugin -mllvm -matlens=target=amx \
// RUN:   -Rpass-missed=lower-matrix -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=OLD
// RUN: for level in -O0 -O1 -O2; do clang --target=x86_64-linux-gnu -march=sapphirerapids $level -fenable-matrix \
// RUN:   -fpass-plugin=%plugin -mllvm -matlens=allow-amx -c %s -o %t.o && llvm-objdump -d %t.o | grep tdpbssd || exit 1; done
