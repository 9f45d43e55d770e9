#include "analyzer/driver/Excerpt.h"

#include "analyzer/input/Input.h"
#include "analyzer/input/Pipeline.h"

#include "llvm/IR/Module.h"
#include "llvm/IR/ValueHandle.h"

using namespace llvm;

namespace matlens {

Function &keepOnly(Input &In, StringRef Symbol) {
  Module &M = *In.Code;
  Function &Kept = *M.getFunction(Symbol);
  for (GlobalVariable &G : make_early_inc_range(M.globals()))
    if (G.hasAppendingLinkage())
      G.eraseFromParent();
  // What stays gets its linkage back, which decides how code refers to it.
  std::vector<std::pair<WeakVH, GlobalValue::LinkageTypes>> Exported;
  for (GlobalValue &V : M.global_values())
    if (&V != &Kept && !V.isDeclaration() && !V.isDiscardableIfUnused()) {
      Exported.emplace_back(&V, V.getLinkage());
      V.setLinkage(GlobalValue::LinkOnceODRLinkage);
    }
  Kept.setComdat(nullptr);
  Kept.setLinkage(GlobalValue::ExternalLinkage);
  Pipeline(In.Machine.get()).removeUnused(M);
  for (auto &[V, Linkage] : Exported)
    if (V)
      cast<GlobalValue>(V)->setLinkage(Linkage);
  return Kept;
}

} // namespace matlens
