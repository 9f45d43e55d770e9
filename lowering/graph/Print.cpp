#include "lowering/graph/Print.h"

#include "lowering/graph/Operations.h"
#include "lowering/graph/SourceInfo.h"
#include "lowering/support/Place.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace matlens {
namespace {

constexpr std::array OpNames = {
    "load",      "store",       "multiply",     "fold",   "carried",
    "transpose", "elementwise", "multiply-add", "splat",  "constant",
    "reshape",   "phi",         "extract",      "insert", "reduce",
    "shuffle",   "reinterpret", "input",        "output", "copy",
    "by-hand"};
static_assert(OpNames.size() == size_t(Op::ByHand) + 1);

std::string spell(Extent Size) { return Size.Count ? "?" : utostr(Size.Fixed); }

} // namespace

void printGraph(const Graph &G, const Function &F, raw_ostream &OS) {
  SourceInfo Source(F);
  for (auto [Id, N] : enumerate(G.Nodes)) {
    OS << "  %" << Id << " = "
       << (N.Kind == Op::Elementwise ? N.Origin->getOpcodeName()
                                     : OpNames[size_t(N.Kind)])
       << ' ' << spell(N.Size.rows()) << 'x' << spell(N.Size.columns()) << ' '
       << *N.Element;
    for (NodeId Operand : N.Operands)
      OS << " %" << Operand;
    if (N.Kind == Op::Load || N.Kind == Op::Store)
      OS << " at " << Source.objectAt(*accessOf(N).Pointer).Name;
    if (unsigned Line = N.Origin ? placeOf(*N.Origin).Line : 0)
      OS << "  ; line " << Line;
    OS << '\n';
  }
}

} // namespace matlens
