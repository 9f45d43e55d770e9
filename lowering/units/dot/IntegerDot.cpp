// Instructions that sum two or four products of narrow integers in each lane.
// None of them saturates.

#include "lowering/emit/StripEmitter.h"

#include "llvm/IR/IntrinsicsAArch64.h"
#include "llvm/IR/IntrinsicsX86.h"

using namespace llvm;

namespace matlens {
namespace {

using enum UnitType;

constexpr std::array Rows = {
    UnitRow{{U8, S8},
            {16, 1, 4},
            Intrinsic::x86_avx512_vpdpbusd_512,
            {"avx512vnni"}},
    UnitRow{{U8, S8},
            {8, 1, 4},
            Intrinsic::x86_avx512_vpdpbusd_256,
            {"avx512vnni", "avx512vl"}},
    UnitRow{
        {U8, S8}, {8, 1, 4}, Intrinsic::x86_avx512_vpdpbusd_256, {"avxvnni"}},
    UnitRow{{S16, S16},
            {16, 1, 2},
            Intrinsic::x86_avx512_pmaddw_d_512,
            {"avx512bw"}},
    UnitRow{{S16, S16}, {8, 1, 2}, Intrinsic::x86_avx2_pmadd_wd, {"avx2"}},
    UnitRow{{S16, S16}, {4, 1, 2}, Intrinsic::x86_sse2_pmadd_wd, {"sse2"}},
    UnitRow{{S8, S8}, {4, 1, 4}, Intrinsic::aarch64_neon_sdot, {"dotprod"}},
    UnitRow{{U8, U8}, {4, 1, 4}, Intrinsic::aarch64_neon_udot, {"dotprod"}},
    UnitRow{{U8, S8}, {4, 1, 4}, Intrinsic::aarch64_neon_usdot, {"i8mm"}}};

struct IntegerDotEmitter final : StripEmitter {
  using StripEmitter::StripEmitter;

  Value *multiply(Value *Sums, Value *Left, Value *Right) override {
    if (Choice.IsSwapped)
      std::swap(Left, Right);
    // Only the instructions for bytes take a sum.
    if (Choice.Types[0] != S16)
      return B.CreateIntrinsic(Sums->getType(), Choice.Row->Intrinsic,
                               {Sums, Left, Right});
    return B.sum(Sums, B.CreateIntrinsic(Sums->getType(), Choice.Row->Intrinsic,
                                         {Left, Right}));
  }
};

} // namespace

extern constexpr Unit IntegerDot{.Name = "the dot instruction",
                                 .Rows = Rows,
                                 .IsExact = true,
                                 .InterleavedBytes = 4,
                                 .MakeEmitter = makeEmitter<IntegerDotEmitter>};

} // namespace matlens
