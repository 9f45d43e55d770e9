#include "analyzer/speed/estimates/Estimate.h"

#include "analyzer/count/MergedLoops.h"
#include "analyzer/report/Counts.h"
#include "analyzer/speed/estimates/Cycles.h"
#include "analyzer/speed/estimates/Runs.h"

#include "llvm/IR/DebugInfo.h"

#include <cmath>

using namespace llvm;

namespace matlens {

/// A call, its return and the caller's own loop are three taken branches, which
/// no function is faster than.
static constexpr double LeastCycles = 4;

/// How often a block runs each time that another leads to it.
static double tripsOf(const MachineCode &Code, ArrayRef<uint64_t> Runs,
                      unsigned Id) {
  if (!is_contained(Code.Blocks[Id].Successors, Id))
    return 1;
  double Entries = 0;
  for (unsigned From : Code.Blocks[Id].Predecessors)
    Entries += From == Id ? 0 : double(Runs[From]);
  return double(Runs[Id]) / std::max(Entries, 1.0);
}

Expected<Compiled> compileAndEstimate(Function &F, TargetMachine &Machine,
                                      const Scenario &Call, StringRef Model) {
  separateMergedLoops(F);
  TypicalRuns Typical(F, Call);
  StripDebugInfo(*F.getParent());
  Expected<MachineCode> Code = generateCode(F, Machine);
  if (!Code)
    return Code.takeError();
  report::Estimate Out{.CodeBytes = Code->CodeBytes,
                       .StackBytes = Code->StackBytes};
  CycleModel Core(F, Machine, Model);
  double Cycles = 0;
  std::vector<uint64_t> AllRuns = Typical.of(*Code);
  for (auto [Id, Block, Runs] : enumerate(Code->Blocks, AllRuns)) {
    auto Add = [&](uint64_t &Total, uint64_t Each) {
      Total = report::addCounts(Total, report::multiplyCounts(Each, Runs));
    };
    Add(Out.Instructions, Block.Instructions.size());
    Add(Out.Spills, Block.Spills);
    Add(Out.LibraryCalls, Block.LibraryCalls);
    if (Runs != 0 && Core.exists())
      Cycles += double(Runs) *
                Core.cyclesOf(Block.Instructions, tripsOf(*Code, AllRuns, Id));
  }
  if (Core.exists())
    Out.Cycles = std::round(std::max(Cycles, LeastCycles) * 10) / 10;
  Out.Model = Core.describe();
  return Compiled{std::move(Out), std::move(Code->Object)};
}

} // namespace matlens
