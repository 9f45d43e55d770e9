#include "analyzer/driver/Excerpt.h"

#include "analyzer/support/Symbols.h"
#include "lowering/support/Place.h"

#include "llvm/IR/Module.h"
#include "llvm/IR/ValueHandle.h"
#include "llvm/Transforms/IPO/GlobalDCE.h"
#include "llvm/Transforms/IPO/Internalize.h"

using namespace llvm;

namespace matlens {

static void removeUnused(Module &M) {
  ModuleAnalysisManager Unused;
  GlobalDCEPass().run(M, Unused);
}

void keepOnly(Module &M, ArrayRef<Function *> Kept) {
  for (GlobalVariable &G : make_early_inc_range(M.globals()))
    if (G.hasAppendingLinkage())
      G.eraseFromParent();
  // What stays gets its linkage back, which decides how code refers to it.
  std::vector<std::pair<WeakVH, GlobalValue::LinkageTypes>> Changed;
  auto Give = [&](GlobalValue &V, GlobalValue::LinkageTypes Linkage) {
    Changed.emplace_back(&V, V.getLinkage());
    V.setLinkage(Linkage);
  };
  for (GlobalValue &V : M.global_values())
    if (!V.isDeclaration() && !V.isDiscardableIfUnused())
      Give(V, GlobalValue::LinkOnceODRLinkage);
  for (Function *F : Kept)
    Give(*F, GlobalValue::ExternalLinkage);
  removeUnused(M);
  for (auto &[V, Linkage] : reverse(Changed))
    if (V)
      cast<GlobalValue>(V)->setLinkage(Linkage);
}

Function &keepOnly(Module &M, StringRef Symbol) {
  Function *Kept = M.getFunction(Symbol);
  Kept->setComdat(nullptr);
  Kept->setLinkage(GlobalValue::ExternalLinkage);
  keepOnly(M, ArrayRef(Kept));
  return *Kept;
}

Error keepSelected(Module &M, ArrayRef<std::string> Globs) {
  if (Globs.empty())
    return Error::success();
  auto IsWanted = [&](const GlobalValue &V) {
    return isa<Function>(V) && !V.isDeclaration() &&
           isSelected(V.getName(), Globs);
  };
  if (none_of(M, IsWanted))
    return errorAt({M.getName().str()}, "no function matches --function");
  for (Function &F : M)
    if (IsWanted(F) && F.isDiscardableIfUnused())
      F.setLinkage(F.hasLocalLinkage() ? GlobalValue::ExternalLinkage
                                       : GlobalValue::WeakODRLinkage);
  internalizeModule(M, [&](const GlobalValue &V) {
    return !isa<Function>(V) || IsWanted(V);
  });
  removeUnused(M);
  return Error::success();
}

} // namespace matlens
