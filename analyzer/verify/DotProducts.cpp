#include "analyzer/verify/DotProducts.h"

#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicsX86.h"
#include "llvm/IR/Module.h"
#include "llvm/TargetParser/Host.h"

using namespace llvm;

namespace matlens::run {

static bool hostLacks(Intrinsic::ID Id) {
  static const StringMap<bool> Host = sys::getHostCPUFeatures();
  switch (Id) {
  // The JIT turns their feature off, since its conversions flush denormals.
  case Intrinsic::x86_avx512bf16_dpbf16ps_128:
  case Intrinsic::x86_avx512bf16_dpbf16ps_256:
  case Intrinsic::x86_avx512bf16_dpbf16ps_512:
    return true;
  case Intrinsic::x86_avx512_vpdpbusd_512:
    return !Host.lookup("avx512vnni");
  case Intrinsic::x86_avx512_vpdpbusd_256:
    return !Host.lookup("avx512vnni") && !Host.lookup("avxvnni");
  case Intrinsic::x86_avx512_pmaddw_d_512:
    return !Host.lookup("avx512bw");
  case Intrinsic::x86_avx2_pmadd_wd:
    return !Host.lookup("avx2");
  default:
    return false;
  }
}

static unsigned elementCount(const Type *Vector) {
  return cast<FixedVectorType>(Vector)->getNumElements();
}

/// Each lane sums the products of its neighbouring narrow elements. `vpdpbusd`
/// starts from its first operand, and takes the next one as unsigned.
static Value *spellOutIntegers(CallInst &Call) {
  IRBuilder<> B(&Call);
  Type *Ty = Call.getType();
  unsigned First = Call.arg_size() - 2, Lanes = elementCount(Ty);
  Value *X = Call.getArgOperand(First), *Y = Call.getArgOperand(First + 1);
  unsigned Terms = elementCount(X->getType()) / Lanes;
  Value *Sum = First ? Call.getArgOperand(0) : Constant::getNullValue(Ty);
  for (unsigned Term : seq(Terms)) {
    auto Factor = [&](Value *Narrow, bool IsSigned) {
      return B.CreateIntCast(
          B.CreateShuffleVector(Narrow, createStrideMask(Term, Terms, Lanes)),
          Ty, IsSigned);
    };
    Value *Left = Factor(X, First == 0);
    Sum = B.CreateAdd(Sum, B.CreateMul(Left, Factor(Y, true)));
  }
  return Sum;
}

/// `vdpbf16ps` is two fused multiply-adds, the odd elements first. Denormals go
/// in and come out as zeros of their sign.
static Value *spellOutBfloats(CallInst &Call) {
  IRBuilder<> B(&Call);
  auto *Ty = cast<VectorType>(Call.getType());
  unsigned Lanes = elementCount(Ty);
  Type *Words = VectorType::getInteger(Ty);
  auto Flushed = [&](Value *Floats) {
    Value *Bits = B.CreateBitCast(Floats, Words);
    Value *IsTiny = B.CreateIsNull(B.CreateAnd(Bits, 0x7F800000));
    return B.CreateBitCast(
        B.CreateSelect(IsTiny, B.CreateAnd(Bits, 0x80000000), Bits), Ty);
  };
  Value *Sum = Flushed(Call.getArgOperand(0));
  for (unsigned Term : {1, 0}) {
    auto Factor = [&](unsigned Operand) {
      Value *Halves =
          B.CreateBitCast(Call.getArgOperand(Operand),
                          FixedVectorType::get(B.getInt16Ty(), 2 * Lanes));
      Value *Own =
          B.CreateShuffleVector(Halves, createStrideMask(Term, 2, Lanes));
      return Flushed(B.CreateShl(B.CreateZExt(Own, Words), 16));
    };
    Sum = Flushed(
        B.CreateIntrinsic(Ty, Intrinsic::fma, {Factor(1), Factor(2), Sum}));
  }
  return Sum;
}

void emulateMissingDotProducts(Module &M) {
  for (Function &F : M)
    if (hostLacks(F.getIntrinsicID()))
      for (User *U : make_early_inc_range(F.users())) {
        auto *Call = cast<CallInst>(U);
        Call->replaceAllUsesWith(Call->getType()->isFPOrFPVectorTy()
                                     ? spellOutBfloats(*Call)
                                     : spellOutIntegers(*Call));
        Call->eraseFromParent();
      }
}

} // namespace matlens::run
