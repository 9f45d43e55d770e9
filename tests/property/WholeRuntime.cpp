#include "tests/property/WholeRuntime.h"

#include <cerrno>
#include <cfenv>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

namespace matlens::property {
namespace {

struct Format {
  unsigned Bytes;
  /// 0 for an integer.
  unsigned ExponentBits;

  unsigned fractionBits() const { return 8 * Bytes - 1 - ExponentBits; }
  uint64_t infinity() const {
    return ((uint64_t{1} << ExponentBits) - 1) << fractionBits();
  }
  uint64_t sign() const { return uint64_t{1} << (8 * Bytes - 1); }
};

Format formatOf(Element Kind) {
  constexpr Format All[] = {{1, 0}, {2, 0}, {4, 0}, {8, 0},
                            {2, 5}, {2, 8}, {4, 8}, {8, 11}};
  return All[static_cast<int>(Kind)];
}

uint64_t below(uint64_t Limit) {
  static uint64_t State = 1;
  State = State * 6364136223846793005 + 1442695040888963407;
  return (State >> 11) % Limit;
}

/// Floats are put together from their bits, which raises no exception.
uint64_t draw(Format F, Data Values, long Count) {
  if (F.ExponentBits == 0)
    return below(3) - 1;
  uint64_t Unit = uint64_t{1} << F.fractionBits();
  uint64_t One = (F.infinity() >> 1) & F.infinity();
  uint64_t Sign = below(2) ? F.sign() : 0;
  uint64_t Whole = One + (below(2) ? Unit + below(2) * Unit / 2 : 0);
  switch (Values) {
  case Data::Whole:
    return Sign | Whole;
  case Data::Fractions:
    return Sign | (One - Unit + below(2 * Unit));
  case Data::Infinities:
    return below(Count / 2 + 2) ? Whole : F.infinity();
  default:
    return below(3) ? Sign | One : 0;
  }
}

Heap Mode = Heap::Works;
long Taken = 0, Held = 0;

void *runAndReport(void *Nests) {
  std::feclearexcept(FE_ALL_EXCEPT);
  reinterpret_cast<void (*)()>(Nests)();
  int Raised = std::fetestexcept(FE_ALL_EXCEPT);
  std::printf("errno %d, leaked %ld, forbidden %ld\nexceptions %d\n", errno,
              Held, Mode == Heap::Forbidden ? Taken : 0, Raised);
  return nullptr;
}

} // namespace

void *makeBuffer(long Count, Element Kind, Data Values, int EndsAtGuard) {
  Format F = formatOf(Kind);
  size_t Page = sysconf(_SC_PAGESIZE), Bytes = Count * F.Bytes;
  size_t Open = (Bytes + Page - 1) / Page * Page;
  char *First = static_cast<char *>(mmap(nullptr, Open + 2 * Page, PROT_NONE,
                                         MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) +
                Page;
  mprotect(First, Open, PROT_READ | PROT_WRITE);
  First += EndsAtGuard ? Open - Bytes : 0;
  for (size_t At = 0; At < Bytes; At += F.Bytes) {
    uint64_t Bits = draw(F, Values, Count);
    for (unsigned Byte = 0; Byte < F.Bytes; ++Byte)
      First[At + Byte] = static_cast<char>(Bits >> 8 * Byte);
  }
  return First;
}

void printBuffer(const void *Buffer, long Count, Element Kind) {
  Format F = formatOf(Kind);
  const auto *Next = static_cast<const unsigned char *>(Buffer);
  uint64_t Hash = 0;
  while (Count-- > 0) {
    uint64_t Bits = 0;
    for (unsigned Byte = 0; Byte < F.Bytes; ++Byte)
      Bits |= uint64_t{*Next++} << 8 * Byte;
    uint64_t Size = Bits & ~F.sign();
    if (F.ExponentBits != 0 && (Size == 0 || Size > F.infinity()))
      Bits = Size == 0 ? 0 : ~uint64_t{0};
    Hash = (Hash ^ Hash >> 29 ^ Bits) * 1099511628211 + 1;
  }
  int Before = errno;
  std::printf("%016lx\n", Hash);
  errno = Before;
}

void noteStep(long Step) {
  int Before = errno;
  std::printf("step %ld\n", Step);
  errno = Before;
}

void runNests(void (*Nests)(), int StackKiB, Heap Allocations) {
  Mode = Allocations;
  pthread_attr_t Attributes;
  pthread_attr_init(&Attributes);
  pthread_attr_setstacksize(&Attributes, StackKiB * size_t{1024});
  // No frame can leap over this guard.
  pthread_attr_setguardsize(&Attributes, 4 << 20);
  pthread_t Thread;
  if (pthread_create(&Thread, &Attributes, runAndReport,
                     reinterpret_cast<void *>(Nests)) != 0)
    _exit(2);
  pthread_join(Thread, nullptr);
}

// The linker's --wrap leads the program's own calls here.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" void *__real_malloc(size_t Bytes);
extern "C" void __real_free(void *Memory);

extern "C" void *__wrap_malloc(size_t Bytes) {
  ++Taken;
  errno = ENOMEM;
  if (Mode == Heap::Fails)
    return nullptr;
  ++Held;
  return std::memset(__real_malloc(Bytes), 0xFF, Bytes);
}

extern "C" void __wrap_free(void *Memory) {
  --Held;
  __real_free(Memory);
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

} // namespace matlens::property
