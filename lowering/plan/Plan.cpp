#include "lowering/plan/Plan.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/Instruction.h"

using namespace llvm;

namespace matlens {

std::vector<NodeId> Region::nodes() const {
  std::vector<NodeId> All{Root};
  append_range(All, make_first_range(Fused));
  sort(All);
  All.erase(unique(All), All.end());
  return All;
}

NodeId Region::unwidened(const Graph &G, Role As) const {
  NodeId Id = G[*Product].Operands[As == Role::Right];
  while (G[Id].isWidening() && fuses(Id, As))
    Id = G[Id].Operands[0];
  return Id;
}

bool Plan::isStatic(const Graph &G, const Region &Reader, const Read &R) const {
  if (Reader.Streams)
    return false;
  const Node &Root = G[Reader.Root];
  if (Root.Kind == Op::Extract)
    return isa<ConstantInt>(Root.Origin->getOperand(1));
  if (!isTiled(Root.Kind))
    return Reader.isOneTile();
  return R.As == Role::Result ? !Reader.hasTileLoops() : !Reader.hasLoops();
}

uint64_t temporaryElementBytes(const Type *Element) {
  return divideCeil(Element->getScalarSizeInBits(), 8);
}

} // namespace matlens
