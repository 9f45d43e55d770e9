#include "analyzer/speed/estimates/Runs.h"

#include "analyzer/count/BlockRuns.h"
#include "analyzer/count/Scenario.h"
#include "analyzer/report/Counts.h"

using namespace llvm;
using matlens::report::addCounts;

namespace matlens {

TypicalRuns::TypicalRuns(const Function &F, const Scenario &Call) {
  CodeBase Code(*F.getParent());
  Scenario Typical = Call;
  // A loop that does no data work takes time too.
  SourceInfo Names(F);
  for (const Argument &A : F.args())
    if (A.getType()->isIntegerTy())
      Typical.Inputs.Made.try_emplace(Names.nameOf(A),
                                      walk::Choice{.Value = AssumedBound});
  BlockRuns Counted = countBlockRuns(F, {Code, Typical});
  for (const BasicBlock &Block : F)
    Runs[&Block] = Counted.Runs.lookup(&Block);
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
