#include "analyzer/count/Outline.h"

#include "analyzer/count/CodeHash.h"
#include "analyzer/report/Json.h"
#include "analyzer/support/Names.h"
#include "lowering/support/Demangle.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace matlens {
namespace {

std::string metadataNameOf(StringRef Symbol) {
  return ("matlens.outline." + Symbol).str();
}

/// The rest is there for scopes, exceptions and failed assertions.
bool computes(const Instruction &I) {
  const BasicBlock &Block = *I.getParent();
  auto *Branch = dyn_cast<BranchInst>(&I);
  return !Block.isEHPad() &&
         !isa<UnreachableInst, ResumeInst>(Block.getTerminator()) &&
         !I.isLifetimeStartOrEnd() && !(Branch && Branch->isUnconditional());
}

int64_t boundOf(const Loop &L) {
  auto *Branch = dyn_cast<BranchInst>(L.getHeader()->getTerminator());
  auto *Test =
      Branch && Branch->isConditional() && L.isLoopExiting(L.getHeader())
          ? dyn_cast<ICmpInst>(Branch->getCondition())
          : nullptr;
  auto *Bound = Test ? dyn_cast<ConstantInt>(Test->getOperand(1)) : nullptr;
  return Bound ? Bound->getValue().trySExtValue().value_or(0) : 0;
}

class Outliner {
public:
  explicit Outliner(const Function &F) : Head(*F.getSubprogram()) {
    Lines[Head.getLine()].Hash.add(*F.getFunctionType());
    Restricted = count_if(F.args(), [](const Argument &A) {
      return A.hasNoAliasAttr() && !A.hasStructRetAttr();
    });
  }

  /// The function itself, or one of its OpenMP regions.
  void add(Function &Part) {
    for (const Argument &A : Part.args())
      for (const User *U : A.users())
        if (auto *Spill = dyn_cast<StoreInst>(U);
            Spill && isa<AllocaInst>(Spill->getPointerOperand()))
          Parameters[Spill->getPointerOperand()] = &A;
    for (const Instruction &I : instructions(Part))
      if (unsigned At = lineOf(I.getDebugLoc()); At && computes(I))
        add(I, Lines[At]);
    DominatorTree Dominators(Part);
    LoopInfo Loops(Dominators);
    for (const Loop *L : Loops.getLoopsInPreorder())
      add(*L);
  }

  report::Outline finish() && {
    report::Outline Out{.Restricted = Restricted};
    for (auto &[Number, Own] : Lines) {
      Own.Described.Line = Number;
      Own.Described.Code = formatv("{0:x-8}", uint32_t(Own.Hash.value()));
      llvm::sort(Own.Described.Calls);
      Out.Statements.push_back(std::move(Own.Described));
    }
    return Out;
  }

private:
  struct Line {
    CodeHash Hash;
    report::Statement Described;
  };

  /// 0 for code that the function takes from elsewhere, such as a default
  /// argument.
  unsigned lineOf(const DILocation *At) const {
    return At && !At->getInlinedAt() && At->getLine() >= Head.getLine() &&
                   At->getFilename() == Head.getFilename()
               ? At->getLine()
               : 0;
  }

  void add(const Instruction &I, Line &To) {
    To.Hash.addOperation(I);
    for (const Value *Operand : I.operand_values())
      if (!isa<BasicBlock>(Operand))
        To.Hash.add(*Parameters.lookup_or(Operand, Operand));
    auto *Call = dyn_cast<CallBase>(&I);
    const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
    if (!Callee)
      return;
    To.Described.Products +=
        Callee->getIntrinsicID() == Intrinsic::matrix_multiply;
    if (Callee->isIntrinsic() || isOutlined(Callee->getName()))
      return;
    To.Hash.add(Callee->getName());
    To.Described.Calls.push_back(withoutScopes(shortName(Callee->getName())));
  }

  void add(const Loop &L) {
    unsigned Start = lineOf(L.getStartLoc());
    if (!Start)
      return;
    report::Statement &Own = Lines[Start].Described;
    Own.Bounds.push_back(boundOf(L));
    Own.LoopsEnd = std::max(Own.LoopsEnd, Start);
    for (const BasicBlock *Block : L.blocks())
      for (const Instruction &I : *Block)
        if (computes(I))
          Own.LoopsEnd = std::max(Own.LoopsEnd, lineOf(I.getDebugLoc()));
    if (const MDNode *Pragmas = L.getLoopID())
      Lines[Start].Hash.addHints(*Pragmas);
  }

  const DISubprogram &Head;
  unsigned Restricted;
  std::map<unsigned, Line> Lines;
  /// By the local that clang keeps each in.
  DenseMap<const Value *, const Value *> Parameters;
};

} // namespace

void recordOutlines(Module &M, const UserCode &Whose) {
  MapVector<const Function *, SmallVector<Function *, 1>> Parts;
  for (Function &F : M)
    if (const Function *Owner = F.isDeclaration() ? nullptr : ownerOf(F);
        Owner && Owner->getSubprogram() &&
        (Owner->hasExternalLinkage() || !Whose.isLibrary(*Owner)))
      Parts[Owner].push_back(&F);
  for (const auto &[Owner, Bodies] : Parts) {
    Outliner Lines(*Owner);
    for (Function *Body : Bodies)
      Lines.add(*Body);
    M.getOrInsertNamedMetadata(metadataNameOf(Owner->getName()))
        ->addOperand(MDTuple::get(
            M.getContext(),
            MDString::get(M.getContext(), toJson(std::move(Lines).finish()))));
  }
}

std::optional<report::Outline> findOutline(const Module &M, StringRef Symbol) {
  const NamedMDNode *Stored = M.getNamedMetadata(metadataNameOf(Symbol));
  const MDNode *Entry =
      Stored && Stored->getNumOperands() ? Stored->getOperand(0) : nullptr;
  auto *Json = Entry && Entry->getNumOperands()
                   ? dyn_cast_or_null<MDString>(Entry->getOperand(0))
                   : nullptr;
  return Json ? report::outlineFromJson(Json->getString()) : std::nullopt;
}

} // namespace matlens
