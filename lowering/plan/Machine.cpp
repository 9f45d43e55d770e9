#include "lowering/plan/Machine.h"

#include "lowering/graph/Operations.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/TargetParser/X86TargetParser.h"

using namespace llvm;

namespace matlens {
namespace {

// Each row rounds the ports and latencies of one scheduling model of LLVM.

/// SkylakeClient; Zen 2 and 3 differ only in having more shuffle ports.
constexpr Throughput X86 = {.Arithmetic = 2,
                            .Loads = 2,
                            .Stores = 1,
                            .Shuffles = 1,
                            .Issue = 4,
                            .SumLatency = 4};
/// NeoverseN1.
constexpr Throughput AArch64 = {.Arithmetic = 2,
                                .Loads = 2,
                                .Stores = 1,
                                .Shuffles = 2,
                                .Issue = 4,
                                .SumLatency = 4};
/// SiFive7, a two-wide core with one unit of each kind.
constexpr Throughput Other = {.Arithmetic = 1,
                              .Loads = 1,
                              .Stores = 1,
                              .Shuffles = 1,
                              .Issue = 2,
                              .SumLatency = 4};

unsigned registerBits(const Triple &Arch, const TargetTransformInfo &TTI) {
  unsigned Bits =
      TTI.getRegisterBitWidth(TargetTransformInfo::RGK_FixedWidthVector);
  // For RISC-V that is the width of a group of registers.
  if (Arch.isRISCV() && Bits != 0)
    return TTI.getVScaleForTuning().value_or(1) * 64;
  // A target that LLVM does not know answers with its 32-bit default.
  return Bits < 64 ? 0 : Bits;
}

} // namespace

unsigned Machine::lanes(const Type *Element) const {
  if (!isRegularElement(Element))
    return 1;
  return std::max(1U, VectorBits / Element->getScalarSizeInBits());
}

unsigned Machine::registersFor(const Type *Ty) const {
  if (!isa<FixedVectorType>(Ty) || Subgroup)
    return 1;
  if (VectorBits == 0)
    return elementCount(Ty);
  return divideCeil(Ty->getPrimitiveSizeInBits().getFixedValue(), VectorBits);
}

StringMap<bool> x86Features(const Function &F) {
  StringMap<bool> Features;
  if (!F.getParent()->getTargetTriple().isX86_64())
    return Features;
  SmallVector<StringRef> Implied;
  StringRef Cpu = F.getFnAttribute("target-cpu").getValueAsString();
  if (X86::parseArchX86(Cpu) != X86::CK_None)
    X86::getFeaturesForCPU(Cpu, Implied);
  for (StringRef Name : Implied)
    Features[Name] = true;
  for (StringRef Flag :
       split(F.getFnAttribute("target-features").getValueAsString(), ','))
    Features[Flag.substr(1)] = Flag.starts_with('+');
  return Features;
}

unsigned subgroupSize(const Options &Opts) {
  if (Opts.SubgroupSize)
    return Opts.SubgroupSize;
  return Opts.Goal == Target::SpirvKhr ? Opts.DeviceSubgroupSize : 16;
}

Machine describeMachine(const Function &F, const TargetTransformInfo &TTI,
                        const Options &Opts) {

  const Triple &Arch = F.getParent()->getTargetTriple();
  if (const MDNode *Required = F.getMetadata("intel_reqd_sub_group_size"))
    if (auto *Lanes =
            mdconst::dyn_extract<ConstantInt>(Required->getOperand(0)))
      return {.PerCycle = Other,
              .Subgroup =
                  unsigned(std::max<uint64_t>(Lanes->getLimitedValue(128), 1))};
  if (isSpirv(Opts.Goal) || Arch.isSPIROrSPIRV())
    return {.PerCycle = Other, .Subgroup = subgroupSize(Opts)};
  unsigned OwnBits = registerBits(Arch, TTI);
  unsigned Class = TTI.getRegisterClassForType(
      OwnBits != 0, Type::getFloatTy(F.getContext()));
  return {.VectorBits = Opts.VectorBits ? Opts.VectorBits : OwnBits,
          .Registers = std::max(8U, TTI.getNumberOfRegisters(Class)),
          .PerCycle = Arch.isX86()       ? X86
                      : Arch.isAArch64() ? AArch64
                                         : Other,
          .Features = x86Features(F)};
}

unsigned countStrips(Shape Size, unsigned Lanes) {
  if (Size.Rows == 1)
    Size = Size.transposed();
  return divideCeil(Size.Rows, Lanes) * Size.Columns;
}

} // namespace matlens
