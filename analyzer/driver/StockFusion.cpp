#include "analyzer/driver/StockFusion.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace matlens {

using report::Node;

/// The conditions are those of the pass's LowerMatrixMultiplyFused.
static const char *whyNotFused(const report::Lowering &L, const Node &Product,
                               ArrayRef<const Node *> Users) {
  if (L.Layout == "row-major")
    return "LLVM's pass fuses column-major products only";
  if (Users.size() > 1)
    return "the product is used more than once";
  if (Users.empty() || Users[0]->Op != "store" || !Users[0]->Stride.empty())
    return "LLVM's pass needs the product to go straight to a plain store";
  if (any_of(Product.Operands, [&](unsigned Id) {
        return L.Nodes[Id].Op != "load" || !L.Nodes[Id].Stride.empty();
      }))
    return "LLVM's pass needs both operands to be plain loads";
  return "LLVM's pass found it too small to gain, or unsafe";
}

void explainStockFusion(report::Lowering &L) {
  std::vector<SmallVector<const Node *, 1>> Users(L.Nodes.size());
  for (const Node &N : L.Nodes)
    for (unsigned Operand : N.Operands)
      Users[Operand].push_back(&N);
  for (auto [N, Own] : zip(L.Nodes, Users)) {
    if (N.Op != "multiply")
      continue;
    // The pass emits a fused product at its store, where it is then counted.
    bool Fused = N.Cost.Compute == 0 && Own.size() == 1 &&
                 Own[0]->Op == "store" && Own[0]->Cost.Compute != 0;
    L.Decisions.push_back(
        {DecisionKind::Fuse, Fused,
         Fused ? "LLVM's pass fuses the product with its loads and its store"
               : whyNotFused(L, N, Own),
         N.Site, N.Id});
  }
}

} // namespace matlens
