// Loaded into a program with LD_PRELOAD, this lets its AMX code run on any
// x86-64 CPU: on the unit if there is one, and else under the verifier's trap.

#include "analyzer/verify/amx/Trap.h"
#include "include/matlens/amx.h"

#include <cstdio>
#include <unistd.h>

[[gnu::constructor]] static void prepareForAmx() {
  if (matlens_request_amx() == 0)
    return;
  matlens::run::trapAmx([](const std::string &Fault) {
    std::fprintf(stderr, "AMX would refuse this program: %s\n", Fault.c_str());
    _exit(1);
  });
}
