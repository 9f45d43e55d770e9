// The expected values follow the pseudocode of VDPBF16PS in Intel's manual.

#include "analyzer/verify/DotProducts.h"

#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicsX86.h"
#include "llvm/IR/Module.h"

#include <gtest/gtest.h>

using namespace llvm;

namespace matlens::run {
namespace {

/// One lane of the emulated instruction, which LLVM's constant folder runs.
float dot(float Start, std::array<float, 2> X, std::array<float, 2> Y) {
  LLVMContext Context;
  Module M("dot", Context);
  IRBuilder<> B(Context);
  Type *Sums = FixedVectorType::get(B.getFloatTy(), 4);
  Function *F = Function::Create(FunctionType::get(Sums, false),
                                 Function::ExternalLinkage, "f", M);
  B.SetInsertPoint(BasicBlock::Create(Context, "", F));
  auto Pairs = [&](std::array<float, 2> Pair) {
    SmallVector<Constant *> All;
    for (unsigned Lane : seq(8U))
      All.push_back(ConstantFP::get(B.getBFloatTy(), Pair[Lane % 2]));
    return ConstantVector::get(All);
  };
  ReturnInst *Result = B.CreateRet(
      B.CreateIntrinsic(Intrinsic::x86_avx512bf16_dpbf16ps_128,
                        {ConstantFP::get(Sums, Start), Pairs(X), Pairs(Y)}));
  emulateMissingDotProducts(M);
  for (Instruction &I : F->front())
    if (Constant *Folded = ConstantFoldInstruction(&I, M.getDataLayout()))
      I.replaceAllUsesWith(Folded);
  Constant *Lane =
      cast<Constant>(Result->getReturnValue())->getAggregateElement(3U);
  return cast<ConstantFP>(Lane)->getValue().convertToFloat();
}

TEST(BfloatDot, AddsBothProducts) { EXPECT_EQ(dot(1, {2, 3}, {5, 7}), 32); }

TEST(BfloatDot, TakesTheOddElementsFirst) {
  // A 1 that is added to 2^25 is lost.
  EXPECT_EQ(dot(0x1p25F, {1, -0x1p25F}, {1, 1}), 1);
  EXPECT_EQ(dot(0x1p25F, {-0x1p25F, 1}, {1, 1}), 0);
}

TEST(BfloatDot, TakesDenormalsForZero) {
  EXPECT_EQ(dot(0, {0x1p-130F, 0}, {0x1p100F, 0}), 0);
  EXPECT_EQ(dot(0, {0x1p-100F, 0}, {0x1p-30F, 0}), 0);
  EXPECT_EQ(dot(0x1p-127F, {0, 0x1p-126F}, {0, 1}), 0x1p-126F);
}

} // namespace
} // namespace matlens::run
