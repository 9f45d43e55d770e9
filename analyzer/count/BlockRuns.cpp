#include "analyzer/count/BlockRuns.h"

#include "analyzer/count/Scenario.h"

using namespace llvm;
using matlens::report::addCounts;

namespace matlens {

BlockRuns countBlockRuns(const Function &F, const CountedCall &Call,
                         unsigned Subgroup, bool Overlaps) {
  Call.Code.substitute(&F);
  bool HasLanes =
      Subgroup && any_of(Call.Code.programOf(F)->Blocks, [](auto &B) {
        return any_of(B.Steps, [](auto &S) { return S.Does == S.Lane; });
      });
  unsigned Walks = HasLanes ? Subgroup : 1;
  BlockRuns Out;
  for (unsigned Lane : seq(Walks)) {
    walk::Trace Found = traceCall(Call.Root ? *Call.Root : F, Call.Code,
                                  Call.Inputs, {Lane, Overlaps}, Walks);
    addAssumptions(Call.Inputs, Found, Out.Assumed);
    DenseMap<const BasicBlock *, uint64_t> Own;
    for (const walk::Context &In : Found.Contexts) {
      if (&In.Code->Source != &F)
        continue;
      for (auto [Counter, B] : enumerate(In.Code->Blocks))
        Own[B.Source] = addCounts(Own[B.Source], Found.total(In, Counter));
      if (Lane == 0)
        for (auto [I, Counter] : In.Code->CounterOf)
          Out.Sums[I] = addCounts(Out.Sums[I], Found.total(In, Counter));
    }
    for (auto [Block, Runs] : Own) {
      Out.Runs[Block] = std::max(Out.Runs[Block], Runs);
      Out.OfAllLanes[Block] = addCounts(
          Out.OfAllLanes[Block],
          report::multiplyCounts(Runs, std::max(Subgroup, 1U) / Walks));
    }
  }
  Call.Code.substitute(nullptr);
  return Out;
}

} // namespace matlens
