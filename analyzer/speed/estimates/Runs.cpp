#include "analyzer/speed/estimates/Runs.h"

#include "analyzer/count/BlockRuns.h"
#include "analyzer/report/Counts.h"
#include "lowering/graph/Tags.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/ProfDataUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;
using matlens::report::addCounts;

namespace matlens {
namespace {

/// A side of a branch is unlikely if the other weighs this many times more.
constexpr uint64_t UnlikelyRatio = 1000;

/// Optimization has dropped the engine's tags. Here all code counts, and an
/// unlikely branch that nothing decides is a fallback.
void retag(Function &F) {
  for (Instruction &I : instructions(F))
    setTag(I, {});
  for (BasicBlock &Block : F) {
    auto *Branch = dyn_cast<BranchInst>(Block.getTerminator());
    uint64_t First = 0, Second = 0;
    if (!Branch || !extractBranchWeights(*Branch, First, Second) ||
        std::min(First, Second) * UnlikelyRatio > std::max(First, Second))
      continue;
    if (Second < First) {
      Branch->setCondition(
          IRBuilder<>(Branch).CreateNot(Branch->getCondition()));
      Branch->swapSuccessors();
    }
    setTag(*Branch, {.Fallback = true});
  }
}

/// Puts each pointer that the function is given, or loads, at a place of its
/// own in one object, which decides the checks for overlap.
void movePointersApart(Function &F) {
  SmallVector<Value *> Pointers(make_pointer_range(F.args()));
  for (Instruction &I : instructions(F))
    if (isa<LoadInst>(I))
      Pointers.push_back(&I);
  IRBuilder<> B(&*F.getEntryBlock().getFirstInsertionPt());
  erase_if(Pointers, [&](Value *V) { return V->getType() != B.getPtrTy(); });
  Value *Whole = B.CreateAlloca(B.getDoubleTy());
  unsigned Shift = F.getDataLayout().getPointerSizeInBits() * 5 / 8;
  for (auto [Number, Pointer] : enumerate(Pointers))
    Pointer->replaceAllUsesWith(
        B.CreatePtrAdd(Whole, B.getInt64((Number + 1) << Shift)));
}

} // namespace

ParameterValues typicalValues(const Function &F, ParameterValues Given) {
  for (const Argument &A : F.args())
    if (A.getType()->isIntegerTy())
      Given.try_emplace(A.getArgNo(), AssumedBound);
  return Given;
}

TypicalRuns::TypicalRuns(Function &F, const ParameterValues &Given) {
  ParameterValues Values = typicalValues(F, Given);
  ValueToValueMapTy Copies;
  Function &Copy = *CloneFunction(&F, Copies);
  retag(Copy);
  // Pointers that are apart make a loop from `begin` to `end` endless; unknown
  // ones run both sides of each check. The lower figure has neither fault.
  BlockRuns Unknown = countBlockRuns(Copy, Values);
  movePointersApart(Copy);
  BlockRuns Apart = countBlockRuns(Copy, Values);
  for (const BasicBlock &Block : F) {
    auto *Own = cast<BasicBlock>(Copies[&Block]);
    Runs[&Block] = std::min(Unknown.Runs.lookup(Own), Apart.Runs.lookup(Own));
  }
  Copy.eraseFromParent();
}

std::vector<uint64_t> TypicalRuns::of(const MachineCode &Code) const {
  const std::vector<MachineBlock> &Blocks = Code.Blocks;
  std::vector<uint64_t> Most(Blocks.size(), report::MaxCount);
  for (auto [Block, Count] : zip(Blocks, Most))
    if (auto Known = Runs.find(Block.Source); Known != Runs.end())
      Count = Known->second;
  Most[Code.Entry] = 1;

  // The back end splits edges, and moves code before a loop under the name of
  // the loop's own block. No block runs more often than its neighbours
  // together.
  auto SumOf = [&](ArrayRef<unsigned> Neighbours) {
    uint64_t Sum = Neighbours.empty() ? report::MaxCount : 0;
    for (unsigned Id : Neighbours)
      Sum = addCounts(Sum, Most[Id]);
    return Sum;
  };
  for (bool Changed = true; std::exchange(Changed, false);)
    for (auto [Block, Count] : zip(Blocks, Most)) {
      uint64_t Bound =
          std::min(SumOf(Block.Predecessors), SumOf(Block.Successors));
      Changed |= Bound < Count;
      Count = std::min(Count, Bound);
    }
  // What is left are loops of the back end's own, with trips that nothing says.
  replace(Most, report::MaxCount, uint64_t{1});
  return Most;
}

} // namespace matlens
