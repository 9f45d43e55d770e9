#include "lowering/schedule/Plan.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/Instruction.h"

using namespace llvm;

namespace matlens {

uint64_t Blocks::bytes(Role For, TileSize Block) const {
  auto [Rows, Columns] = sidesOf(For, Block.M, Block.N, Block.K);
  return hasBuffer(For) ? temporaryElementBytes(element(For)) * Rows * Columns
                        : 0;
}

uint64_t Blocks::bytes(TileSize Block) const {
  return sum_of(
      map_range(AllRoles, [&](Role For) { return bytes(For, Block); }));
}

std::vector<NodeId> Region::nodes() const {
  std::vector<NodeId> All{Root};
  append_range(All, make_first_range(Fused));
  sort(All);
  All.erase(unique(All), All.end());
  return All;
}

NodeId Region::unwidened(const Graph &G, Role As) const {
  NodeId Id = G[*Product].Operands[As == Role::Right];
  unsigned Bits = Blocked->Unit.Operand->getScalarSizeInBits();
  while (G[Id].isWidening() && fuses(Id, As) &&
         (hasUnit(Blocked->Unit.On) ||
          G.operand(G[Id], 0).Element->getScalarSizeInBits() >= Bits))
    Id = G[Id].Operands[0];
  return Id;
}

bool Region::transposes(const Graph &G, Role As) const {
  auto Moves = [&](NodeId Id) {
    return G[Id].Kind == Op::Transpose && !G[Id].Size.isLine();
  };
  return (As == Role::Result && Moves(Root)) ||
         any_of(Fused, [&](std::pair<NodeId, Role> Step) {
           return Step.second == As && Moves(Step.first);
         });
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
