// An array is a temporary of a nest if no other code reads what the nest writes
// to it. Then the raised code need not write it at all.

#include "lowering/raise/loops/Steps.h"

#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/MemoryBuiltins.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace matlens::loops {
namespace {

/// A local with more users is not looked at.
constexpr unsigned MaxAddresses = 256;

/// Whether the use neither reads through the address nor lets it escape.
bool isBlind(const Use &Address) {
  auto *User = cast<Instruction>(Address.getUser());
  if (auto *Call = dyn_cast<CallBase>(User))
    return Call->isLifetimeStartOrEnd() ||
           (isa<MemIntrinsic>(Call) && Address.getOperandNo() == 0) ||
           getFreedOperand(Call, nullptr) == Address;
  return isa<ICmpInst>(User) ||
         (isa<StoreInst>(User) &&
          Address.getOperandNo() == StoreInst::getPointerOperandIndex());
}

bool isRead(const Value &Object, const Nest &N, ScalarEvolution &SE) {
  return any_of(N.Statements, [&](const Statement &S) {
    return any_of(findAll(*S.Value, Term::Load), [&](const Term *Load) {
      return objectOf(Load->Memory.Address.Start, SE) == &Object;
    });
  });
}

bool isHiddenFromOtherCode(const Value &Object, const Nest &N) {
  SmallSetVector<const Value *, 16> Addresses;
  Addresses.insert(&Object);
  for (unsigned Next = 0; Next < Addresses.size(); ++Next)
    for (const Use &Address : Addresses[Next]->uses()) {
      auto *User = cast<Instruction>(Address.getUser());
      if (isa<GetElementPtrInst, PHINode>(User))
        Addresses.insert(User);
      else if (!isBlind(Address) &&
               !(isa<LoadInst, MemCpyInst>(User) && N.contains(User)))
        return false;
      if (Addresses.size() > MaxAddresses)
        return false;
    }
  return true;
}

/// In a loop, the fallback of a later round may read what an earlier round
/// wrote, unless each round has an array of its own.
bool isNewInEachRound(const Instruction &Object, const Nest &N,
                      const DominatorTree &Dominators) {
  const Loop *Around = N.around();
  auto Renews = [&](const User *U) {
    auto *I = cast<Instruction>(U);
    return Around->contains(I) &&
           Dominators.dominates(I, N.Code.Roots.back()->getHeader());
  };
  return !Around || Renews(&Object) ||
         any_of(Object.users(), [&](const User *U) {
           return isa<LifetimeIntrinsic>(U) && Renews(U);
         });
}

} // namespace

void findTemporaries(Indices &Known, const DominatorTree &Dominators) {
  Nest &N = Known.N;
  if (N.Code.Roots.size() == 1)
    return;
  for (const Statement &S : N.Statements) {
    const Value *Object =
        S.isStore() ? objectOf(S.Target.Address.Start, Known.SE) : nullptr;
    if (Object && (isa<AllocaInst>(Object) || isNoAliasCall(Object)) &&
        isRead(*Object, N, Known.SE) && isHiddenFromOtherCode(*Object, N) &&
        isNewInEachRound(*cast<Instruction>(Object), N, Dominators))
      N.Temporaries.insert(Object);
  }
}

} // namespace matlens::loops
