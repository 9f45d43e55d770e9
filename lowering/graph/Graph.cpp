#include "lowering/graph/Graph.h"

#include "llvm/IR/Instructions.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace matlens {

BasicBlock *Node::block() const { return Anchor->getParent(); }

bool Node::isWidening() const {
  return Kind == Op::Elementwise && isa<SExtInst, ZExtInst, FPExtInst>(Origin);
}

bool Node::mayReorder() const {
  return Element->isIntegerTy() || Flags.allowReassoc();
}

NodeId Graph::skipReshapes(NodeId Id) const {
  while (Nodes[Id].Kind == Op::Reshape)
    Id = Nodes[Id].Operands[0];
  return Id;
}

std::vector<unsigned> Graph::countUses() const {
  std::vector<unsigned> Uses(size());
  for (const Node &N : Nodes)
    for (NodeId Operand : N.Operands)
      ++Uses[Operand];
  return Uses;
}

void Graph::erase(const std::vector<bool> &Dead) {
  std::vector<NodeId> NewIds;
  std::vector<Node> Old = std::exchange(Nodes, {});
  for (auto [Id, N] : enumerate(Old)) {
    NewIds.push_back(size());
    if (!Dead[Id])
      add(std::move(N));
  }
  for (Node &N : Nodes)
    for (NodeId &Operand : N.Operands)
      Operand = NewIds[Operand];
}

std::string Graph::spell(Shape S) const {
  return formatv("{0}x{1}", asWritten(S).Rows, asWritten(S).Columns);
}

} // namespace matlens
