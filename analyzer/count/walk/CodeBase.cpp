#include "analyzer/count/walk/CodeBase.h"

#include "analyzer/count/walk/Program.h"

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

void CodeBase::substitute(const Function *Changed) {
  Programs.erase(std::exchange(Substitute, Changed));
  Programs.erase(Changed);
}

} // namespace matlens
