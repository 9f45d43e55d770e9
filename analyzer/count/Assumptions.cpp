#include "analyzer/count/Assumptions.h"

#include "analyzer/count/BlockRuns.h"
#include "lowering/emit/Builtins.h"
#include "lowering/graph/Tags.h"
#include "lowering/support/Place.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/PostDominators.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace matlens {

static std::string atLine(unsigned Line) {
  return Line ? formatv(" at line {0}", Line).str() : "";
}

static std::string atLine(const Instruction &I) {
  return atLine(placeOf(I).Line);
}

Assumptions::Assumptions(Function &F, const LoopInfo &Loops) : F(F), Source(F) {
  for (const Instruction &I : instructions(F))
    if (tagOf(I) && CountedBlocks.insert(I.getParent()).second)
      for (const Loop *L = Loops.getLoopFor(I.getParent());
           L && CountedLoops.insert(L).second;)
        L = L->getParentLoop();
}

void Assumptions::bound(const Value &V) {
  std::string Name = Source.nameOf(V);
  if (isa<Argument>(V))
    Said.push_back(formatv("{0} = {1}, a loop bound; give its value with "
                           "--set {0}=N",
                           Name, AssumedBound));
  else
    Said.push_back(formatv("the loop bound {0}that is read{1} is taken as {2}",
                           Name.empty() ? "" : Name + " ",
                           atLine(cast<Instruction>(V)), AssumedBound));
}

void Assumptions::size(const Instruction &I) {
  if (Sized.insert(&I).second)
    Said.push_back(
        formatv("an unknown size{0} is taken as {1}", atLine(I), AssumedBound));
}

void Assumptions::sayOf(const Loop &L, const Twine &What) {
  if (!matters(L) || !Explained.insert(&L).second)
    return;
  DebugLoc Start = L.getStartLoc();
  unsigned Line =
      Start ? Start.getLine() : placeOf(L.getHeader()->front()).Line;
  Said.push_back(("the loop" + atLine(Line) + " " + What).str());
}

void Assumptions::trips(const Loop &L) {
  sayOf(L, "has an unknown trip count, taken as " + Twine(AssumedBound));
}

void Assumptions::sampled(const Loop &L) {
  sayOf(L, "has too many unlike iterations to sum; they are sampled");
}

void Assumptions::cutShort(const Loop &L, uint64_t Iterations) {
  sayOf(L,
        "is counted for its first " + Twine(Iterations) + " iterations only");
}

void Assumptions::branch(const BasicBlock &Block) {
  // The engine's own check is no assumption: its other side is counted apart.
  if (!succ_empty(&Block) && !tagOf(*Block.getTerminator()))
    OpenBranches.insert(&Block);
}

void Assumptions::irreducible(const BasicBlock &Block) {
  Said.push_back("the cycle" + atLine(Block.front()) +
                 " has several entries and is counted once");
}

void Assumptions::calls(const DenseMap<const BasicBlock *, uint64_t> &Runs) {
  for (const Instruction &I : instructions(F)) {
    auto *Call = dyn_cast<CallBase>(&I);
    if (!Call || isa<IntrinsicInst>(Call) || builtinOf(I) || isScratchCall(I) ||
        !Runs.lookup(I.getParent()))
      continue;
    if (const Function *Callee = Call->getCalledFunction())
      Said.push_back("calls to " + demangle(Callee->getName()) +
                     " are left out");
    else
      Said.push_back("the call" + atLine(I) + " is left out");
  }
}

bool Assumptions::guardsCountedCode(const BasicBlock &Branch,
                                    const BasicBlock *Join) const {
  SmallVector<const BasicBlock *> Pending(successors(&Branch));
  SmallPtrSet<const BasicBlock *, 8> Seen{Join};
  while (!Pending.empty()) {
    const BasicBlock *Block = Pending.pop_back_val();
    if (!Seen.insert(Block).second)
      continue;
    if (CountedBlocks.contains(Block))
      return true;
    append_range(Pending, successors(Block));
  }
  return false;
}

std::vector<std::string> Assumptions::take() {
  PostDominatorTree Joins(F);
  for (const BasicBlock &Block : F)
    if (OpenBranches.contains(&Block) &&
        guardsCountedCode(Block, Joins[&Block]->getIDom()->getBlock()))
      Said.push_back("both sides of the branch" +
                     atLine(*Block.getTerminator()) + " are counted");
  StringSet Seen;
  erase_if(Said, [&](const std::string &S) { return !Seen.insert(S).second; });
  return std::move(Said);
}

} // namespace matlens
