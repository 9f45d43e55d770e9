#include "lowering/graph/Rewrites.h"

#include "llvm/IR/Instruction.h"
#include "llvm/IR/Intrinsics.h"

using namespace llvm;

namespace matlens {

static bool mayContract(const Node &N, unsigned Opcode) {
  return N.Kind == Op::Elementwise && N.Does.Opcode == Opcode &&
         N.Flags.allowContract();
}

void contractMultiplyAdds(Graph &G) {
  std::vector<unsigned> Uses = G.countUses();
  std::vector<bool> Dead(G.size());
  for (Node &Add : G.Nodes) {
    if (!mayContract(Add, Instruction::FAdd))
      continue;
    for (unsigned Side : {0, 1}) {
      NodeId Id = Add.Operands[Side];
      const Node &Multiply = G[Id];
      if (!mayContract(Multiply, Instruction::FMul) || Uses[Id] != 1 ||
          Multiply.block() != Add.block())
        continue;
      Add.Kind = Op::MultiplyAdd;
      Add.Does = {.Intrinsic = Intrinsic::fmuladd};
      Add.Flags &= Multiply.Flags;
      Add.Operands = {Multiply.Operands[0], Multiply.Operands[1],
                      Add.Operands[1 - Side]};
      Dead[Id] = true;
      break;
    }
  }
  G.erase(Dead);
}

} // namespace matlens
