#include "analyzer/count/Numeric.h"

#include "analyzer/count/Blas.h"
#include "analyzer/count/Instructions.h"
#include "analyzer/count/LibraryCalls.h"
#include "analyzer/count/UnitInstructions.h"
#include "analyzer/count/walk/Program.h"
#include "lowering/graph/Operations.h"

#include "llvm/ADT/SetVector.h"

using namespace llvm;

namespace matlens {
namespace {

/// Fewer numbers are a few variables, and no array.
constexpr unsigned SmallestArray = 4;
constexpr uint64_t SmallestCopy = 8;

/// What one function does with numbers.
struct Evidence {
  /// An element in a loop counts as a whole array.
  unsigned RealsRead = 0, RealsWritten = 0, IntegersRead = 0;
  unsigned IntegerProducts = 0;
  bool ComputesReals = false, ComputesIntegers = false, CopiesIntegers = false;
  bool ReadsIntegerArray = false, WritesIntegerArray = false,
       UsesVectors = false;
  bool MovesNumbers = false, LibraryMovesNumbers = false, Allocates = false;

  bool suffices() const {
    return UsesVectors || RealsWritten >= SmallestArray ||
           (ComputesReals && RealsRead + RealsWritten >= SmallestArray) ||
           (ReadsIntegerArray && (ComputesIntegers || CopiesIntegers)) ||
           (IntegerProducts > 1 && IntegersRead >= SmallestArray) ||
           WritesIntegerArray || MovesNumbers ||
           // Otherwise a container is growing.
           (LibraryMovesNumbers && !Allocates);
  }
};

void noteAccess(const Instruction &I, const DataWork &Data, bool InLibrary,
                Evidence &Seen) {
  unsigned Numbers = Data.isElement(I) ? SmallestArray : 1;
  if (getLoadStoreType(&I)->isFloatingPointTy()) {
    (isa<LoadInst>(I) ? Seen.RealsRead : Seen.RealsWritten) += Numbers;
  } else if (isa<StoreInst>(I)) {
    bool IsOwnArray = Data.isElement(I) && !InLibrary;
    Seen.CopiesIntegers |= IsOwnArray;
    Seen.WritesIntegerArray |=
        IsOwnArray && getLoadStoreType(&I)->getScalarSizeInBits() > 8;
  } else {
    ++Seen.IntegersRead;
    // A loop that ends on what it reads goes through text, or searches.
    Seen.ReadsIntegerArray |= Data.isElement(I) && !Data.steers(I);
  }
}

void noteArithmetic(const Instruction &I, bool InLibrary, Evidence &Seen) {
  report::Work Done = workOf(I, {});
  Seen.ComputesReals |=
      Done.Flops || (isa<FCmpInst>(I) && !isa<Constant>(I.getOperand(1)));
  bool Multiplies = I.getOpcode() == Instruction::Mul;
  Seen.IntegerProducts += Multiplies && !isa<Constant>(I.getOperand(1));
  Seen.ComputesIntegers |=
      Done.IntOps &&
      (!InLibrary || (!I.isBitwiseLogicOp() && !I.isShift() &&
                      none_of(I.operand_values(), IsaPred<Constant>)));
}

} // namespace

bool NumericCode::isNumericItself(const Function &F) const {
  std::shared_ptr<const walk::Program> Own = Code.programOf(F);
  std::optional<SourceInfo> Source;
  Evidence Seen;
  for (const Argument &A : F.args())
    if (A.getType()->isArrayTy() || A.getName().contains(".coerce"))
      Seen.RealsRead += SmallestArray / 2;
  for (const Instruction &I : instructions(F)) {
    auto *Call = dyn_cast<CallBase>(&I);
    StringRef Callee = Call ? Call->getCalledOperand()->getName() : "";
    Seen.Allocates |= libraryEffectOf(Callee) == LibraryEffect::Allocates;
    Seen.UsesVectors |=
        (Call && (findBlasCall(Callee) || asUnitInstruction(I, 1))) ||
        (isa<FixedVectorType>(I.getType()) && canBeMatrix(I.getType())) ||
        !matrixOperands(I).empty();
    if (!Own->Data.contains(I))
      continue;
    bool InLibrary = Whose.isLibrary(
        I.getDebugLoc() ? I.getDebugLoc()->getScope() : F.getSubprogram());
    if (isa<LoadInst, StoreInst>(I)) {
      Seen.UsesVectors |= getLoadStoreType(&I)->isVectorTy();
      noteAccess(I, Own->Data, InLibrary, Seen);
    } else if (!isBlockMove(I)) {
      noteArithmetic(I, InLibrary, Seen);
    } else if (auto *Bytes = dyn_cast<ConstantInt>(I.getOperand(2));
               !Whose.isLibrary(F) && (!Bytes || Bytes->uge(SmallestCopy))) {
      if (!Source)
        Source.emplace(F);
      (InLibrary ? Seen.LibraryMovesNumbers : Seen.MovesNumbers) |=
          Source->objectAt(*I.getOperand(0)).holdsNumbers() &&
          (isBlockCopy(I) || !Source->objectAt(*I.getOperand(0)).OnStack);
    }
  }
  return Seen.suffices();
}

bool NumericCode::contains(const Function &F) {
  SetVector<const Function *> Reached;
  Reached.insert(&F);
  for (unsigned Next = 0; Next < Reached.size(); ++Next) {
    const Function &Own = *Reached[Next];
    auto Seen = Known.find(&Own);
    if (Seen != Known.end() ? Seen->second : isNumericItself(Own))
      return Known[&Own] = Known[&F] = true;
    if (Seen != Known.end())
      continue;
    // A function that is handed to a call may well run there.
    for (const Instruction &I : instructions(Own))
      if (isa<CallBase>(I))
        for (const Value *Operand : I.operand_values())
          if (auto *Callee =
                  dyn_cast<Function>(Operand->stripPointerCastsAndAliases()))
            if (const Function *Definition = Code.definitionOf(*Callee))
              Reached.insert(Definition);
  }
  for (const Function *Own : Reached)
    Known[Own] = false;
  return false;
}

} // namespace matlens
