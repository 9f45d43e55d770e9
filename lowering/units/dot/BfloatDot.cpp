// x86's `vdpbf16ps` adds two products of bfloats to each float lane, the odd k
// first. It takes denormals for zero, and raises no exception.

#include "lowering/emit/StripEmitter.h"

#include "llvm/IR/IntrinsicsX86.h"

using namespace llvm;

namespace matlens {
namespace {

using enum UnitType;

constexpr std::array Rows = {UnitRow{{Bf16, Bf16},
                                     {16, 1, 2},
                                     Intrinsic::x86_avx512bf16_dpbf16ps_512,
                                     {"avx512bf16"}},
                             UnitRow{{Bf16, Bf16},
                                     {8, 1, 2},
                                     Intrinsic::x86_avx512bf16_dpbf16ps_256,
                                     {"avx512bf16", "avx512vl"}},
                             UnitRow{{Bf16, Bf16},
                                     {4, 1, 2},
                                     Intrinsic::x86_avx512bf16_dpbf16ps_128,
                                     {"avx512bf16", "avx512vl"}}};

struct BfloatDotEmitter final : StripEmitter {
  using StripEmitter::StripEmitter;

  Value *multiply(Value *Sums, Value *Left, Value *Right) override {
    return B.CreateIntrinsic(Choice.Row->Intrinsic, {Sums, Left, Right});
  }
};

} // namespace

extern constexpr Unit BfloatDot{.Name = "vdpbf16ps",
                                .Rows = Rows,
                                .InterleavedBytes = 4,
                                .MakeEmitter = makeEmitter<BfloatDotEmitter>};

} // namespace matlens
