#include "lowering/schedule/Units.h"

#include "lowering/graph/Operations.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace matlens {
namespace {

using enum UnitType;

struct UnitRow {
  Target On;
  /// S8 stands for U8 too.
  UnitType Type;
  TileSize Instruction;
  /// The CPU feature that it needs, and the first CPU that has it.
  std::string_view Feature, FirstCpu;
};

constexpr std::array UnitRows = {
    // In palette 1, the only one so far, a tile is 16 rows of 64 bytes.
    UnitRow{Target::Amx, S8, {16, 16, 64}, "amx-int8", "sapphirerapids"},
    UnitRow{Target::Amx, Bf16, {16, 16, 32}, "amx-bf16", "sapphirerapids"},
    UnitRow{Target::Amx, F16, {16, 16, 32}, "amx-fp16", "graniterapids"},
    // cl_intel_subgroup_matrix_multiply_accumulate 1.1.0 and its _tf32 1.0.0:
    // M may also be 1, 2 or 4, and N is the subgroup size.
    UnitRow{Target::Spirv, S8, {8, 16, 32}},
    UnitRow{Target::Spirv, F16, {8, 16, 16}},
    UnitRow{Target::Spirv, Bf16, {8, 16, 16}},
    UnitRow{Target::Spirv, Tf32, {8, 16, 8}},
    // Each Vulkan device lists its own shapes. These are taken without one.
    UnitRow{Target::SpirvKhr, S8, {16, 16, 32}},
    UnitRow{Target::SpirvKhr, F16, {16, 16, 16}}};

/// 255 * 255 times this still fits a signed 32-bit sum.
constexpr unsigned MaxExactDepth = 1 << 15;

template <typename... Ts> Error refuse(const char *Why, Ts &&...Values) {
  return createStringError(formatv(Why, std::forward<Ts>(Values)...).str());
}

const UnitRow *findRow(Target Unit, UnitType Type) {
  const auto *Row = find_if(UnitRows, [&](const UnitRow &R) {
    return R.On == Unit && R.Type == (Type == U8 ? S8 : Type);
  });
  return Row == UnitRows.end() ? nullptr : Row;
}

bool fits(const Constant *Element, UnitType Type) {
  if (auto *Whole = dyn_cast_or_null<ConstantInt>(Element))
    return Type == S8 ? Whole->getValue().isSignedIntN(8)
                      : Type == U8 && Whole->getValue().isIntN(8);
  auto *Real = dyn_cast_or_null<ConstantFP>(Element);
  if (!Real || (Type != F16 && Type != Bf16))
    return false;
  APFloat Narrow = Real->getValue();
  bool Loses = false;
  Narrow.convert(Type == F16 ? APFloat::IEEEhalf() : APFloat::BFloat(),
                 APFloat::rmNearestTiesToEven, &Loses);
  return !Loses;
}

Expected<UnitChoice> chooseIntegers(const Graph &G, const Node &Product,
                                    Target Unit) {
  unsigned Bits = Product.Element->getIntegerBitWidth();
  Extent Depth = G.depth(Product);
  if (Bits > 32 && (Depth.Count || Depth.Fixed > MaxExactDepth))
    return refuse("{0} sums in 32 bits, and this i{1} sum may need more",
                  unitName(Unit), Bits);
  bool Mixed = false;
  for (std::array Types : {std::array{S8, S8}, {U8, U8}, {S8, U8}, {U8, S8}}) {
    if (!holds(G, Product.Operands[0], Types[0]) ||
        !holds(G, Product.Operands[1], Types[1]))
      continue;
    Mixed = Types[0] != Types[1];
    if (!Mixed || Unit != Target::SpirvKhr)
      return UnitChoice{Unit, Types};
  }
  if (Mixed)
    return refuse("the operands are int8 and uint8, and {0} is used with "
                  "operands of one sign only; give both the same sign",
                  unitName(Unit));
  return refuse("{0} takes 8-bit integers, and an operand of this i{1} product "
                "is not widened from 8 bits; keep it as int8_t or uint8_t",
                unitName(Unit), Bits);
}

Expected<UnitChoice> chooseFloats(const Graph &G, const Node &Product,
                                  Target Unit, const Options &Opts,
                                  const Machine &Cpu) {
  if (Product.Element->getScalarSizeInBits() > 32)
    return refuse("{0} sums in float, which is too narrow for {1}; it takes "
                  "float products under --narrow",
                  unitName(Unit), *Product.Element);
  if (Product.Origin->getFunction()->hasFnAttribute(Attribute::StrictFP))
    return refuse("{0} ignores the rounding mode, which this function uses; "
                  "build it without -frounding-math",
                  unitName(Unit));
  for (UnitType Type : {Bf16, F16}) {
    if (!holds(G, Product.Operands[0], Type) ||
        !holds(G, Product.Operands[1], Type))
      continue;
    const UnitRow *Row = findRow(Unit, Type);
    bool Available = Row && (Row->Feature.empty() || Cpu.has(Row->Feature));
    if (Available || !Opts.Narrow)
      return UnitChoice{Unit, {Type, Type}};
  }
  if (!Opts.Narrow)
    return refuse("{0} takes no float operands; --narrow {1} would round them "
                  "for it, and lose precision",
                  unitName(Unit), nameOf(usualNarrowing(Unit)));
  return UnitChoice{
      .On = Unit, .Types = {*Opts.Narrow, *Opts.Narrow}, .Narrows = true};
}

Error shapeIntelMma(UnitChoice &C, Shape Size, const Options &Opts,
                    const Machine &Cpu) {
  TileSize &Tile = C.Instruction;
  Tile.M = std::min(Tile.M, bit_ceil(Size.Rows));
  Tile.N = Cpu.Subgroup;
  if (Tile.N != 16 && (Tile.N != 8 || C.Types[0] == Tf32))
    return refuse("{0} of {1} needs a subgroup of {2}16 lanes, not {3}",
                  unitName(C.On), nameOf(C.Types[0]),
                  C.Types[0] == Tf32 ? "" : "8 or ", Tile.N);
  if (std::optional<TileSize> Given = Opts.tileFor(C.On)) {
    if (!is_contained({1U, 2U, 4U, 8U}, Given->M) || Given->N != Tile.N ||
        Given->K != Tile.K)
      return refuse("--tile must be Mx{0}x{1} for {2}, with M one of 1, 2, 4 "
                    "and 8",
                    Tile.N, Tile.K, nameOf(C.Types[0]));
    Tile = *Given;
  }
  C.Interleave = std::max(1U, Tile.K / Tile.N);
  return Error::success();
}

Error shapeCooperative(UnitChoice &C, Shape Size, Extent Depth,
                       const Options &Opts) {
  std::optional<TileSize> Given = Opts.tileFor(C.On);
  C.Instruction = Given.value_or(C.Instruction);
  // Vulkan asks for this, or for the length of a tile's column if that is less.
  C.Alignment = 16;
  if (!Opts.DeviceShapes)
    return Error::success();
  std::optional<std::pair<uint64_t, int64_t>> Least;
  for (auto [Type, Tile] : *Opts.DeviceShapes) {
    // The least padding, and then the largest instruction.
    std::pair Cost{uint64_t{alignTo(Size.Rows, Tile.M)} *
                       alignTo(Size.Columns, Tile.N) *
                       alignTo(Depth.Fixed, Tile.K),
                   -int64_t{Tile.M} * Tile.N * Tile.K};
    if (Type == C.Types[0] && Tile == Given.value_or(Tile) &&
        (!Least || Cost < *Least))
      std::tie(Least, C.Instruction) = std::pair(Cost, Tile);
  }
  if (!Least)
    return refuse("the device lists no {0} product{1}", nameOf(C.Types[0]),
                  Given ? " of the shape that --tile gives" : "");
  return Error::success();
}

Error checkAmx(const UnitRow &Row, const Options &Opts, const Machine &Cpu) {
  if (!Cpu.has(Row.Feature))
    return refuse("this CPU has no {0}; it came with {1}", Row.Feature,
                  Row.FirstCpu);
  std::optional<TileSize> Given = Opts.tileFor(Target::Amx);
  if (Given &&
      (!is_contained({16U, 32U}, Given->M) ||
       !is_contained({16U, 32U}, Given->N) || Given->K != Row.Instruction.K))
    return refuse("--tile must be MxNx{0} for {1}, with M and N 16 or 32",
                  Row.Instruction.K, nameOf(Row.Type));
  return Error::success();
}

Type *storedType(UnitType Operand, LLVMContext &Context) {
  return Operand >= S8     ? Type::getInt8Ty(Context)
         : Operand == Bf16 ? Type::getBFloatTy(Context)
         : Operand == F16  ? Type::getHalfTy(Context)
                           : Type::getFloatTy(Context);
}

} // namespace

bool assumeAmx(const Options &Opts, Machine &Cpu) {
  if (!Opts.AssumeAmx || Opts.Goal != Target::Amx || !Cpu.has("sse2") ||
      Cpu.has("amx-tile"))
    return false;
  for (StringRef Feature : AmxReferenceFeatures)
    Cpu.Features[Feature] = true;
  return true;
}

bool holds(const Graph &G, NodeId Id, UnitType Type) {
  bool SignExtended = false, ZeroExtended = false;
  for (;; Id = G[Id].Operands[0]) {
    const Node &N = G[Id];
    // Once a sign is spread, zeros above it make a large number.
    if (N.isWidening() && !(ZeroExtended && isa<SExtInst>(N.Origin))) {
      ZeroExtended |= isa<ZExtInst>(N.Origin);
      SignExtended |= isa<SExtInst>(N.Origin);
    } else if (N.Kind != Op::Transpose && N.Kind != Op::Reshape) {
      break;
    }
  }
  const Node &N = G[Id];
  if (N.Kind == Op::Constant && !SignExtended && !ZeroExtended)
    return all_of(seq(elementCount(N.Source->getType())), [&](unsigned I) {
      return fits(cast<Constant>(N.Source)->getAggregateElement(I), Type);
    });
  if (N.Element->isIntegerTy())
    return N.Element->getIntegerBitWidth() == 8 && !N.isWidening() &&
           Type == (ZeroExtended ? U8 : S8);
  return Type == F16 ? N.Element->isHalfTy()
                     : Type == Bf16 && N.Element->isBFloatTy();
}

std::string_view unitName(Target Unit) {
  return Unit == Target::Amx     ? "AMX"
         : Unit == Target::Spirv ? "the subgroup multiply"
                                 : "the cooperative multiply";
}

Expected<UnitChoice> fitUnit(const Graph &G, NodeId Product, Target Unit,
                             const Options &Opts, const Machine &Cpu) {
  if (Unit == Target::Spirv && !Opts.IntelMma)
    return refuse("{0} is turned off", IntelMmaExtension);
  if (Unit == Target::SpirvKhr && !Opts.CooperativeMatrix)
    return refuse("{0} is turned off", CooperativeMatrixExtension);

  const Node &N = G[Product];
  Expected<UnitChoice> C = N.Element->isIntegerTy()
                               ? chooseIntegers(G, N, Unit)
                               : chooseFloats(G, N, Unit, Opts, Cpu);
  if (!C)
    return C;
  const UnitRow *Row = findRow(Unit, C->Types[0]);
  if (!Row)
    return refuse("{0} has no {1}; --narrow {2} would round the operands for "
                  "it",
                  unitName(Unit), nameOf(C->Types[0]),
                  nameOf(usualNarrowing(Unit)));
  C->Instruction = Row->Instruction;
  LLVMContext &Context = N.Element->getContext();
  C->Operand = storedType(C->Types[0], Context);
  C->Sum =
      C->isInteger() ? Type::getInt32Ty(Context) : Type::getFloatTy(Context);
  // An element of an AMX tile is four bytes.
  if (Unit == Target::Amx)
    C->Interleave = C->isInteger() ? 4 : 2;
  if (Error Unfit = Unit == Target::Amx ? checkAmx(*Row, Opts, Cpu)
                    : Unit == Target::Spirv
                        ? shapeIntelMma(*C, N.Size, Opts, Cpu)
                        : shapeCooperative(*C, N.Size, G.depth(N), Opts))
    return Unfit;
  return C;
}

} // namespace matlens
