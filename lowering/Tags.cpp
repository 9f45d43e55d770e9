#include "lowering/Tags.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Metadata.h"

using namespace llvm;

namespace matlens {

// !matlens !{i32 NODE}, with one of these words after it if it applies.
static constexpr StringLiteral Kind = "matlens";
static constexpr StringLiteral Multiplies = "macs";
static constexpr StringLiteral OnOverlap = "overlap";
static constexpr StringLiteral Needs = "needs";

void setTag(Instruction &I, Tag T) {
  LLVMContext &Context = I.getContext();
  SmallVector<Metadata *, 2> Fields{ConstantAsMetadata::get(
      ConstantInt::get(Type::getInt32Ty(Context), T.Node))};
  if (T.Multiplies || T.OnOverlap || T.Needs)
    Fields.push_back(MDString::get(Context, T.Multiplies ? Multiplies
                                            : T.Needs    ? Needs
                                                         : OnOverlap));
  I.setMetadata(Kind, MDNode::get(Context, Fields));
}

std::optional<Tag> tagOf(const Instruction &I) {
  const MDNode *Fields = I.getMetadata(Kind);
  if (!Fields)
    return std::nullopt;
  StringRef Word = Fields->getNumOperands() > 1
                       ? cast<MDString>(Fields->getOperand(1))->getString()
                       : "";
  auto *Node = mdconst::extract<ConstantInt>(Fields->getOperand(0));
  return Tag{NodeId(Node->getZExtValue()), Word == Multiplies,
             Word == OnOverlap, Word == Needs};
}

void removeTags(Function &F) {
  for (Instruction &I : instructions(F))
    I.setMetadata(Kind, nullptr);
}

} // namespace matlens
