#include "analyzer/count/Count.h"

#include "analyzer/count/BlockRuns.h"
#include "analyzer/count/Describe.h"
#include "analyzer/count/Expressions.h"
#include "analyzer/count/Instructions.h"
#include "analyzer/count/Pressure.h"
#include "analyzer/count/Surroundings.h"
#include "lowering/Tags.h"
#include "lowering/graph/Operations.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace matlens {
namespace {

/// Threads other than the main one often have no more than this.
constexpr uint64_t LargeStackBytes = 1 << 20;

void sumSubprograms(report::Lowering &Out) {
  for (const report::Node &N : Out.Nodes) {
    Out.Total += N.Cost;
    Out.ExposedTransposes += N.Exposed;
    Out.Subprograms[N.Subprogram].Self += N.Cost;
  }
  for (report::Subprogram &S : reverse(Out.Subprograms)) {
    S.Inclusive += S.Self;
    if (S.Parent)
      Out.Subprograms[*S.Parent].Inclusive += S.Inclusive;
  }
}

} // namespace

void countFunction(Function &F, const Machine &Cpu,
                   const ParameterValues &Parameters, report::Lowering &Out) {
  BlockRuns Blocks = countBlockRuns(F, Parameters);
  for (const Instruction &I : instructions(F))
    if (std::optional<Tag> T = tagOf(I)) {
      report::Counts Once = countInstruction(I, Cpu);
      Once.Macs = T->Multiplies ? elementCount(I.getType()) : 0;
      (T->OnOverlap ? Out.IfOverlap : Out.Nodes[T->Node].Cost) +=
          Once * Blocks.Runs.lookup(I.getParent());
    }
  sumSubprograms(Out);
  Out.Expressions = findExpressions(Out);
  Out.Assumed = std::move(Blocks.Assumed);

  Out.Status = "lowered";
  Out.Cpu = F.getFnAttribute("target-cpu").getValueAsString();
  Out.Triple = F.getParent()->getTargetTriple().str();
  Out.VectorBits = Cpu.VectorBits;
  Out.Registers = Cpu.Registers;
  Out.PeakRegisters = peakRegisters(F, Cpu);
  if (Out.PeakRegisters > Cpu.Registers)
    Out.Warnings.push_back(
        formatv("{0} vector registers are live at once and the CPU has {1}; "
                "spills are not in the counts",
                Out.PeakRegisters, Cpu.Registers));
}

Expected<report::Lowering> lowerAndCount(Function &F,
                                         FunctionAnalysisManager &FAM,
                                         const Options &Opts,
                                         const ParameterValues &Parameters) {
  removeTags(F);
  Expected<PlannedFunction> Planned = planLowering(F, FAM, Opts);
  if (!Planned)
    return Planned.takeError();
  SourceInfo Source(F);
  Graph Counted = Planned->Expressions;
  addSurroundings(F, Counted, Source);

  report::Lowering Out{.Target = std::string(nameOf(Opts.Goal)),
                       .Layout = std::string(nameOf(Opts.Order))};
  if (Counted.Nodes.empty())
    return Out;
  describeGraph(F, Counted, Source, Out);
  describePlan(Counted, Planned->Chosen, Planned->Decisions, Out);
  emitLowering(F, *Planned);
  FAM.invalidate(F, PreservedAnalyses::none());
  countFunction(F, Planned->Chosen.Cpu, Parameters, Out);

  if (uint64_t Bytes = sum_of(Planned->Chosen.SlotBytes);
      Bytes > LargeStackBytes)
    Out.Warnings.push_back(
        formatv("temporaries take {0} KiB of stack", Bytes / 1024));
  return Out;
}

} // namespace matlens
