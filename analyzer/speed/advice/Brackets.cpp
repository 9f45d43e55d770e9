#include "analyzer/speed/advice/Brackets.h"

#include "llvm/IR/MatrixBuilder.h"

using namespace llvm;

namespace matlens {

void bracket(const Graph &G, const Chain &C) {
  Instruction &Last = *G[C.Products.back()].Site;
  IRBuilder<> B(&Last);
  if (isa<FPMathOperator>(Last))
    B.setFastMathFlags(Last.getFastMathFlags());
  SmallVector<std::pair<Value *, Shape>> Values;
  for (Chain::Factor Own : C.Factors)
    Values.emplace_back(G[Own.Id].Source, G.asWritten(G[Own.Id].Size));
  for (auto [First, Second] : C.Steps) {
    if (G.Order == Layout::RowMajor)
      std::swap(First, Second);
    auto [Left, LeftSize] = Values[First];
    auto [Right, RightSize] = Values[Second];
    Values.emplace_back(
        MatrixBuilder(B).CreateMatrixMultiply(
            Left, Right, LeftSize.Rows, LeftSize.Columns, RightSize.Columns),
        Shape{LeftSize.Rows, RightSize.Columns});
  }
  Last.replaceAllUsesWith(Values.back().first);
  for (NodeId Product : reverse(C.Products))
    G[Product].Site->eraseFromParent();
}

} // namespace matlens
