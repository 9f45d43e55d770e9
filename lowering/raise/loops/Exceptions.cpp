// Raised code computes both arms of a select. LLVM's own back end moves a
// costly operation back behind the test that picks its result, so `b != 0 ? a /
// b : 0` never divides by zero there, and it must not here.

#include "lowering/raise/loops/Steps.h"

#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;

namespace matlens::loops {
namespace {

/// Whether finite operands can make it invalid, or a division by zero.
bool hasPoles(const Instruction &I) {
  using namespace PatternMatch;
  if (I.getOpcode() == Instruction::FDiv || I.getOpcode() == Instruction::FRem)
    return !match(I.getOperand(1), m_FiniteNonZero());
  auto *Call = dyn_cast<IntrinsicInst>(&I);
  return Call &&
         is_contained({Intrinsic::sqrt, Intrinsic::log, Intrinsic::log2,
                       Intrinsic::log10, Intrinsic::pow, Intrinsic::powi,
                       Intrinsic::asin, Intrinsic::acos},
                      Call->getIntrinsicID());
}

void findUnconditional(const Term &T, SmallPtrSetImpl<const Term *> &Found) {
  if (!Found.insert(&T).second)
    return;
  bool Selects = T.Is == Term::Operation && isa<SelectInst>(T.Origin);
  for (const Term *Operand : ArrayRef(T.Operands).drop_back(Selects ? 2 : 0))
    findUnconditional(*Operand, Found);
}

} // namespace

Error checkExceptions(const Nest &N) {
  SmallPtrSet<const Term *, 32> Unconditional;
  for (const Statement &S : N.Statements)
    findUnconditional(*S.Value, Unconditional);
  for (const Statement &S : N.Statements)
    for (const Term *T : findAll(*S.Value, Term::Operation))
      if (!Unconditional.contains(T) && hasPoles(T->instruction()))
        return refuse("the operation{@0} is guarded by a test of the data, and "
                      "could raise a floating-point exception without it",
                      &T->instruction());
  return Error::success();
}

} // namespace matlens::loops
