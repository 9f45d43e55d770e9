#include "lowering/graph/Check.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace matlens {
namespace {

bool hasRightOperandCount(const Node &N) {
  size_t Count = N.Operands.size();
  switch (N.Kind) {
  case Op::Load:
  case Op::Carried:
  case Op::Splat:
  case Op::Constant:
  case Op::Input:
    return Count == 0;
  case Op::Store:
  case Op::Transpose:
  case Op::Reshape:
  case Op::Output:
    return Count == 1;
  case Op::Multiply:
    return Count == 2 || Count == 3;
  case Op::Fold:
    return Count == 2;
  case Op::MultiplyAdd:
    return Count == 3;
  default:
    return true;
  }
}

/// Run-time sizes that are equal may still be different values in the IR.
bool agree(Extent A, Extent B) {
  return A.Count || B.Count || A.Fixed == B.Fixed;
}
bool agree(Shape A, Shape B) {
  return agree(A.rows(), B.rows()) && agree(A.columns(), B.columns());
}

bool hasRightShapes(const Graph &G, const Node &N) {
  auto Operand = [&](unsigned Index) { return G.operand(N, Index).Size; };
  if (N.Kind == Op::Multiply)
    return agree(Operand(0).columns(), Operand(1).rows()) &&
           agree(N.Size, Shape::of(Operand(0).rows(), Operand(1).columns())) &&
           (!N.start() || agree(N.Size, Operand(2)));
  if (N.Kind == Op::Transpose)
    return agree(N.Size, Operand(0).transposed());
  if (N.Kind == Op::Reshape)
    return N.Size.isDynamic() || N.Size.size() == Operand(0).size();
  if (isElementwise(N.Kind) || N.Kind == Op::Store)
    return all_of(N.Operands,
                  [&](NodeId Id) { return agree(N.Size, G[Id].Size); });
  return true;
}

const char *flawOf(const Graph &G, NodeId Id) {
  const Node &N = G[Id];
  if (!N.Element)
    return "it has no element type";
  if (N.Size.Rows == 0 || N.Size.Columns == 0)
    return "it has no elements";
  for (NodeId Operand : N.Operands) {
    if (Operand >= G.size())
      return "an operand does not exist";
    if (Operand >= Id && N.Kind != Op::Phi)
      return "an operand comes after it";
    if (!G[Operand].hasResult())
      return "an operand has no result";
  }
  if (!hasRightOperandCount(N))
    return "it has the wrong number of operands";
  if (!hasRightShapes(G, N))
    return "its shape does not fit those of its operands";
  return nullptr;
}

} // namespace

std::optional<std::string> findBrokenRule(const Graph &G) {
  for (NodeId Id : seq(G.size()))
    if (const char *Flaw = flawOf(G, Id))
      return formatv("node {0}: {1}", Id, Flaw).str();
  return std::nullopt;
}

} // namespace matlens
