#include "analyzer/verify/Addresses.h"

#include "llvm/ADT/bit.h"
#include "llvm/Support/MathExtras.h"

#include <sys/mman.h>
#include <utility>

using namespace llvm;

namespace matlens::run {

uint64_t claimAddresses(uint64_t Bytes) {
  constexpr uint64_t Boundary = 1 << 30;
  // Mappings grow down from the stack, which is at the top. A program and its
  // heap lie at the very bottom or two thirds up, so halfway up stays free.
  static uint64_t Next =
      alignDown(bit_cast<uintptr_t>(__builtin_frame_address(0)) / 2, Boundary);
  return std::exchange(Next, Next + alignTo(Bytes, Boundary));
}

bool mapPages(uint64_t Begin, uint64_t Bytes) {
  return mmap(bit_cast<void *>(Begin), Bytes, PROT_READ | PROT_WRITE,
              MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) != MAP_FAILED;
}

void unmapPages(uint64_t Begin, uint64_t Bytes) {
  munmap(bit_cast<void *>(Begin), Bytes);
}

} // namespace matlens::run
