#include "analyzer/driver/BlockNames.h"

#include "analyzer/support/Symbols.h"

#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace matlens {

void BlockNamer::chooseCalls(const Module &M, const Request &Asked) {
  CodeBase Code(M);
  for (const Function &F : M)
    if (Asked.CountsBlocks && !F.isDeclaration() &&
        isSelected(F.getName(), Asked.Functions))
      Scenarios[F.getName()] = chooseScenario(F, Code, Asked.Settings);
}

void BlockNamer::name(Module &Lowered) const {
  Lowered.getContext().setDiscardValueNames(false);
  for (Function &F : Lowered) {
    auto Call = Scenarios.find(F.getName());
    if (Call == Scenarios.end() || F.isDeclaration())
      continue;
    CodeBase Code(Lowered);
    BlockRuns Counted = countBlockRuns(F, {Code, Call->second});
    for (auto [Number, Block] : enumerate(F))
      Block.setName(
          formatv("runs.{0}.{1}", Counted.Runs.lookup(&Block), Number));
  }
}

} // namespace matlens
