// A product in vector registers may go block by block, as on a matrix unit: to
// stay in the cache, or to use an instruction that sums several narrow products
// in each lane.

#include "lowering/schedule/Units.h"

#include "llvm/IR/Function.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/IntrinsicsAArch64.h"
#include "llvm/IR/IntrinsicsX86.h"

using namespace llvm;

namespace matlens {
namespace {

using enum UnitType;

/// A left operand is packed if it is larger than a first-level cache, or has to
/// be computed, and enough columns share the cost.
constexpr uint64_t MaxUnpackedBytes = 64 << 10;
constexpr unsigned MinPackedColumns = 16;
/// Below this in any size, packing costs more than a dot instruction saves.
constexpr unsigned MinDotSize = 4;

struct DotRow {
  Intrinsic::ID Instruction;
  unsigned VectorBits;
  std::array<std::string_view, 2> Features;
  /// Of its two factors, if they are bytes. Else they are signed 16-bit.
  std::optional<std::array<UnitType, 2>> Bytes;
};

/// All of them are exact: none saturates. The best come first.
constexpr std::array DotRows = {
    DotRow{Intrinsic::x86_avx512_vpdpbusd_512, 512, {"avx512vnni"}, {{U8, S8}}},
    DotRow{Intrinsic::x86_avx512_vpdpbusd_256,
           256,
           {"avx512vnni", "avx512vl"},
           {{U8, S8}}},
    DotRow{Intrinsic::x86_avx512_vpdpbusd_256, 256, {"avxvnni"}, {{U8, S8}}},
    DotRow{Intrinsic::x86_avx512_pmaddw_d_512, 512, {"avx512bw"}},
    DotRow{Intrinsic::x86_avx2_pmadd_wd, 256, {"avx2"}},
    DotRow{Intrinsic::x86_sse2_pmadd_wd, 128, {"sse2"}},
    DotRow{Intrinsic::aarch64_neon_sdot, 128, {"dotprod"}, {{S8, S8}}},
    DotRow{Intrinsic::aarch64_neon_udot, 128, {"dotprod"}, {{U8, U8}}},
    DotRow{Intrinsic::aarch64_neon_usdot, 128, {"i8mm"}, {{U8, S8}}}};

bool fitsSixteenBits(const Graph &G, NodeId Id) {
  if (holds(G, Id, S8) || holds(G, Id, U8))
    return true;
  while (G[Id].Kind == Op::Transpose)
    Id = G[Id].Operands[0];
  return G[Id].isWidening() && isa<SExtInst>(G[Id].Origin) &&
         G.operand(G[Id], 0).Element->isIntegerTy(16);
}

std::optional<UnitChoice> fitDot(const Graph &G, const Node &N,
                                 const Machine &Cpu) {
  unsigned Rows = N.Size.rows().planned();
  if (!N.Element->isIntegerTy(32) ||
      std::min({Rows, N.Size.columns().planned(), G.depth(N).planned()}) <
          MinDotSize)
    return std::nullopt;
  auto Takes = [&](std::array<UnitType, 2> Types) {
    return holds(G, N.Operands[0], Types[0]) &&
           holds(G, N.Operands[1], Types[1]);
  };
  for (const DotRow &Row : DotRows) {
    unsigned Lanes = Row.VectorBits / 32;
    if (Row.VectorBits > Cpu.VectorBits || 2 * Rows <= Lanes ||
        !all_of(Row.Features, [&](std::string_view Name) {
          return Name.empty() || Cpu.has(Name);
        }))
      continue;
    bool Swaps = Row.Bytes && !Takes(*Row.Bytes);
    if (Row.Bytes ? Swaps && !Takes({Row.Bytes->back(), Row.Bytes->front()})
                  : !fitsSixteenBits(G, N.Operands[0]) ||
                        !fitsSixteenBits(G, N.Operands[1]))
      continue;
    unsigned Terms = Row.Bytes ? 4 : 2;
    return UnitChoice{.On = Target::Tiles,
                      .Instruction = {Lanes, 1, Terms},
                      .Interleave = Terms,
                      .Operand =
                          IntegerType::get(N.Element->getContext(), 32 / Terms),
                      .Sum = N.Element,
                      .Dot = Row.Instruction,
                      .RightFirst = Swaps};
  }
  return std::nullopt;
}

} // namespace

std::optional<UnitChoice> fitVectorUnit(const Graph &G, NodeId Product,
                                        const Machine &Cpu) {
  const Node &N = G[Product];
  if (N.Kind != Op::Multiply)
    return std::nullopt;
  if (std::optional<UnitChoice> Dot = fitDot(G, N, Cpu))
    return Dot;
  const Node &Left = G.operand(N, 0);
  unsigned Lanes = Cpu.lanes(N.Element), Rows = N.Size.rows().planned();
  uint64_t LeftBytes = uint64_t{Rows} * G.depth(N).planned() *
                       N.Element->getScalarSizeInBits() / 8;
  bool IsComputed = Left.MustFuse && Left.Kind != Op::Load;
  if (Lanes == 1 || Rows < Lanes ||
      N.Size.columns().planned() < MinPackedColumns ||
      (LeftBytes <= MaxUnpackedBytes && !IsComputed) ||
      N.Origin->getFunction()->hasFnAttribute(Attribute::StrictFP))
    return std::nullopt;
  return UnitChoice{.On = Target::Tiles,
                    .Instruction = {Lanes, 1, 1},
                    .Operand = N.Element,
                    .Sum = N.Element};
}

} // namespace matlens
