#include "lowering/raise/loops/Raise.h"

#include "lowering/graph/Operations.h"
#include "lowering/graph/OptOut.h"
#include "lowering/graph/SourceInfo.h"
#include "lowering/raise/loops/Steps.h"
#include "lowering/support/Place.h"

#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"

using namespace llvm;
using namespace matlens::loops;

namespace matlens {
namespace {

/// Under `auto`, a nest of run-time size falls back below this many iterations:
/// entering the new code would cost more than it saves.
constexpr int64_t MinIterations = 256;

bool walksArray(const Loop &L, bool (*Matches)(const Instruction &)) {
  return any_of(L.blocks(), [&](const BasicBlock *Block) {
    return any_of(*Block, [&](const Instruction &I) {
      const Value *Pointer = getLoadStorePointerOperand(&I);
      return Pointer && Matches(I) && !L.isLoopInvariant(Pointer) &&
             isRegularElement(getLoadStoreType(&I));
    });
  });
}

bool usesVectors(const Loop &L) {
  return any_of(L.blocks(), [](const BasicBlock *Block) {
    return any_of(*Block, [](const Instruction &I) {
      return I.getType()->isVectorTy() || I.getType()->isX86_AMXTy() ||
             any_of(I.operand_values(), [](const Value *Operand) {
               return Operand->getType()->isVectorTy();
             });
    });
  });
}

/// The instruction that a decision about the loop stands at.
const Instruction *placeFor(const Loop &L) {
  const BasicBlock *Latch = L.getLoopLatch();
  return (Latch ? Latch : L.getHeader())->getTerminator();
}

void requireEnoughWork(Nest &N, ScalarEvolution &SE, const LoopInfo &Loops) {
  Indices Known(N, SE, Loops);
  const SCEV *Total = Known.number(0);
  for (const NestAxis &Inner : N.Axes) {
    if (!Inner.Loop || !Inner.Loop->isInnermost())
      continue;
    const SCEV *Iterations = Known.number(1);
    for (const NestAxis &A : N.Axes)
      if (A.Loop && A.Loop->contains(Inner.Loop))
        Iterations = SE.getMulExpr(Iterations, A.Trips);
    Total = SE.getAddExpr(Total, Iterations);
  }
  if (!constantOf(Total))
    Known.require(CmpInst::ICMP_UGE, Total, Known.number(MinIterations));
}

class Raiser {
public:
  Raiser(Function &F, FunctionAnalysisManager &FAM, const Options &Opts,
         std::vector<Decision> &Decisions)
      : Loops(FAM.getResult<LoopAnalysis>(F)),
        Dominators(FAM.getResult<DominatorTreeAnalysis>(F)),
        SE(FAM.getResult<ScalarEvolutionAnalysis>(F)),
        AA(FAM.getResult<AAManager>(F)), Source(F), Opts(Opts),
        Decisions(Decisions) {}

  Graph run() {
    // This gives loops the shape that tracePath() asks for. Those that LLVM has
    // not rotated, as under -Oz, often lack it.
    for (Loop *L : SmallVector<Loop *>(Loops.begin(), Loops.end()))
      if (any_of(L->getLoopsInPreorder(), [](const Loop *Own) {
            return isNest(*Own) && !findOptOut(*Own);
          }))
        simplifyLoop(L, &Dominators, &Loops, &SE, nullptr, nullptr,
                     /*PreserveLCSSA=*/false);
    SmallVector<Loop *> Pending(Loops.begin(), Loops.end());
    while (!Pending.empty())
      if (Loop *L = Pending.pop_back_val(); !tryToRaise(*L))
        append_range(Pending, reverse(L->getSubLoops()));
    return std::move(G);
  }

private:
  /// False if the loops in \p L are still to be tried.
  bool tryToRaise(Loop &L) {
    if (!isNest(L))
      return false;
    Expected<Nest> N = readNest(L, SE, Loops, AA);
    if (!N) {
      // A loop that only reads is a search more often than a sum.
      bool Matters =
          !L.isInnermost() || Reasons.contains(L.getParentLoop()) ||
          walksArray(L, [](const Instruction &I) { return isa<StoreInst>(I); });
      handleAllErrors(N.takeError(), [&](const Refusal &Why) {
        if (Matters)
          leaveAlone(L, spell(Why));
      });
      return false;
    }
    if (Opts.Goal == Target::Auto) {
      if (!isWorthRaising(*N)) {
        leaveAlone(L, "it would gain nothing over LLVM's own vectorizer; "
                      "--target tiles raises it all the same");
        return false;
      }
      requireEnoughWork(*N, SE, Loops);
    }
    if (Opts.Limit && ++Opts.Limit->Seen > Opts.Limit->Most) {
      leaveAlone(L, formatv("it is nest {0} of the file, and the limit is {1}",
                            Opts.Limit->Seen, Opts.Limit->Most));
      return true;
    }
    Decisions.push_back({DecisionKind::Loops, true, describe(*N), placeFor(L)});
    buildNodes(*N, SE, Loops, Dominators, Opts, G);
    return true;
  }

  /// An inner loop that fails for the reason of an outer one adds nothing.
  void leaveAlone(const Loop &L, const std::string &Reason) {
    Reasons[&L] = Reason;
    if (Reasons.lookup(L.getParentLoop()) != Reason)
      Decisions.push_back({DecisionKind::Loops, false,
                           "the loop is left alone: " + Reason, placeFor(L)});
  }

  std::string spell(const Refusal &Why) const {
    std::string Text = Why.Reason;
    auto Fill = [&](const std::string &Mark, const std::string &With) {
      if (size_t At = Text.find(Mark); At != std::string::npos)
        Text.replace(At, Mark.size(), With);
    };
    for (auto [Number, I] : enumerate(Why.About)) {
      Fill(formatv("{{@{0}}", Number), atPlaceOf(*I));
      const Value *Pointer = isa<MemIntrinsic>(I)
                                 ? I->getOperand(0)
                                 : getLoadStorePointerOperand(I);
      Fill(formatv("{{{0}}", Number),
           Pointer ? "`" + Source.objectAt(*Pointer).Name + "`" : "the result");
    }
    return Text;
  }

  static std::string describe(const Nest &N) {
    size_t Count = N.Root->getLoopsInPreorder().size();
    std::string Text =
        formatv("{0} loop{1} raised to {2} matrix statement{3}", Count,
                Count == 1 ? " is" : "s are", N.Statements.size(),
                N.Statements.size() == 1 ? "" : "s");
    if (N.overlapChecks() != 0)
      return Text + "; the original runs if a check finds that its arrays "
                    "overlap, which restrict would rule out";
    if (!N.Conditions.empty())
      return Text + "; the original runs for sizes, strides or options that "
                    "the new code is not meant for";
    return Text;
  }

  LoopInfo &Loops;
  DominatorTree &Dominators;
  ScalarEvolution &SE;
  AAResults &AA;
  SourceInfo Source;
  const Options &Opts;
  std::vector<Decision> &Decisions;
  DenseMap<const Loop *, std::string> Reasons;
  Graph G;
};

} // namespace

bool loops::isNest(const Loop &L) {
  return walksArray(L, [](const Instruction &) { return true; }) &&
         !usesVectors(L);
}

Expected<Nest> loops::readNest(Loop &Root, ScalarEvolution &SE,
                               const LoopInfo &Loops, AAResults &AA) {
  Nest N{&Root};
  Indices Known(N, SE, Loops);
  Expected<std::vector<Instruction *>> Path = tracePath(Known);
  if (!Path)
    return Path.takeError();
  if (Error Failed = readStatements(Known, *Path))
    return Failed;
  if (Error Failed = checkExceptions(N))
    return Failed;
  if (Error Failed = shapeStatements(Known))
    return Failed;
  if (Error Failed = checkDependences(Known, AA))
    return Failed;
  if (Error Failed = arrangeStatements(Known))
    return Failed;
  return N;
}

bool loops::isWorthRaising(const Nest &N) {
  // LLVM vectorizes an innermost loop that walks its arrays in order.
  auto Jumps = [&](const Reference &R) {
    return any_of(R.Address.Strides, [&](auto Stride) {
      const Loop *L = N.Axes[Stride.first].Loop;
      return L && L->isInnermost() && constantOf(Stride.second) != R.bytes();
    });
  };
  return !N.Root->isInnermost() &&
         any_of(N.Statements, [&](const Statement &S) {
           return !findAll(*S.Value, Term::Fold).empty() || Jumps(S.Target) ||
                  any_of(findAll(*S.Value, Term::Load),
                         [&](const Term *T) { return Jumps(T->Memory); });
         });
}

bool hasLoopNests(Function &F, FunctionAnalysisManager &FAM) {
  return any_of(FAM.getResult<LoopAnalysis>(F).getLoopsInPreorder(),
                [](const Loop *L) { return isNest(*L); });
}

Graph raiseLoops(Function &F, FunctionAnalysisManager &FAM, const Options &Opts,
                 std::vector<Decision> &Decisions) {
  return Raiser(F, FAM, Opts, Decisions).run();
}

} // namespace matlens
