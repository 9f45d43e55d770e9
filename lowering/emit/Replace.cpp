#include "lowering/emit/Replace.h"

#include "lowering/graph/Tags.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace matlens {

void replaceInstructions(
    Function &F,
    function_ref<Value *(IRBuilderBase &, Instruction &)> Replace) {
  for (Instruction &Old : make_early_inc_range(instructions(F))) {
    IRBuilder<ConstantFolder, IRBuilderCallbackInserter> B(
        F.getContext(), ConstantFolder(),
        IRBuilderCallbackInserter([&](Instruction *New) {
          if (std::optional<Tag> Own = tagOf(Old))
            setTag(*New, *Own);
        }));
    B.SetInsertPoint(&Old);
    if (Value *New = Replace(B, Old)) {
      Old.replaceAllUsesWith(New);
      Old.eraseFromParent();
    }
  }
}

} // namespace matlens
