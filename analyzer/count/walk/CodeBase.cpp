#include "analyzer/count/walk/CodeBase.h"

#include "analyzer/count/CodeHash.h"
#include "analyzer/count/walk/Program.h"

#include "llvm/ADT/MapVector.h"

using namespace llvm;

namespace matlens {

const Function *CodeBase::definitionOf(const Function &F) const {
  const Function *Found = &F;
  if (F.getParent()->getName() == Home->getName()) {
    if (Substitute && Substitute->getName() == F.getName())
      return Substitute;
    Found = Home->getFunction(F.getName());
  }
  if (!Found || Found->isDeclaration())
    Found = Elsewhere && !F.isIntrinsic() ? Elsewhere(F.getName()) : nullptr;
  // Another file's functions are read from its bitcode when they are needed.
  if (!Found || errorToBool(const_cast<Function *>(Found)->materialize()))
    return nullptr;
  return Found;
}

std::shared_ptr<const walk::Program> CodeBase::programOf(const Function &F) {
  std::shared_ptr<const walk::Program> &Own = Programs[&F];
  if (!Own)
    Own = std::make_shared<walk::Program>(F);
  return Own;
}

uint64_t CodeBase::hashOfReach(const Function &F) {
  CodeHash All;
  MapVector<const Function *, size_t> Reached;
  Reached[&F] = 0;
  for (size_t Next = 0; Next < Reached.size(); ++Next) {
    const Function &Code = *Reached.begin()[Next].first;
    auto [Entry, IsNew] = Hashes.try_emplace(&Code);
    Hashed &Own = Entry->second;
    if (IsNew) {
      CodeHash Body;
      Body.addBody(Code);
      Own.Body = Body.value();
      for (const Function *Other : Body.functions())
        Own.Mentioned.push_back(definitionOf(*Other));
    }
    All.add(Own.Body);
    for (const Function *Other : Own.Mentioned)
      All.add(Other ? Reached.try_emplace(Other, Reached.size()).first->second
                    : SIZE_MAX);
  }
  return All.value();
}

void CodeBase::substitute(const Function *Changed) {
  Hashes.clear();
  Programs.erase(std::exchange(Substitute, Changed));
  Programs.erase(Changed);
}

} // namespace matlens
