#include "lowering/graph/Print.h"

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
    "shuffle",   "reinterpret", "input",        "output", "loop",
    "copy",      "by-hand"};
static_assert(OpNames.size() == size_t(Op::ByHand) + 1);

std::string spell(Extent Size) { return Size.Count ? "?" : utostr(Size.Fixed); }

/// The axes are called i, j, k and so on.
std::string spell(const AffineIndex &At) {
  std::vector<std::string> Terms;
  for (auto [Number, Factor] : enumerate(At.Factors))
    if (Factor != 0)
      Terms.push_back((Factor == 1 ? "" : itostr(Factor)) + char('i' + Number));
  if (At.Offset != 0 || Terms.empty())
    Terms.push_back(itostr(At.Offset));
  return join(Terms, "+");
}

std::string spell(const AccessMap &Map) {
  return "[" +
         join(map_range(Map, [](const AffineIndex &At) { return spell(At); }),
              ", ") +
         "]";
}

void printAxes(const Domain &Own, unsigned Loops, raw_ostream &OS) {
  ListSeparator Comma;
  OS << '(';
  for (auto [Number, A] : enumerate(Own.Axes))
    OS << Comma << (A.Is == Axis::Reducing ? "sum " : "")
       << char('i' + Loops + Number) << " in "
       << spell(A.Begin.value_or(AffineIndex())) << ".."
       << (A.End ? spell(*A.End) : spell(A.Size));
  OS << ')';
}

void print(const Graph &G, const SourceInfo *Source, unsigned Loops,
           raw_ostream &OS) {
  for (auto [Id, N] : enumerate(G.Nodes)) {
    OS.indent(2 + 2 * Loops)
        << '%' << Id << " = "
        << (N.Kind == Op::Elementwise ? N.Does.name() : OpNames[size_t(N.Kind)])
        << ' ';
    if (N.Stated)
      printAxes(*N.Stated, Loops, OS);
    else
      OS << spell(N.Size.rows()) << 'x' << spell(N.Size.columns());
    if (N.Element)
      OS << ' ' << *N.Element;
    for (auto [Index, Operand] : enumerate(N.Operands))
      OS << " %" << Operand << (N.Stated ? spell(N.Stated->Maps[Index]) : "");
    if (N.Kind == Op::Load || N.Kind == Op::Store)
      OS << " at "
         << (Source ? Source->arrayOf(N) : "array" + utostr(N.Memory.Array))
         << (N.Stated ? spell(N.Stated->Maps.back()) : "");
    if (unsigned Line = N.Site ? placeOf(*N.Site).Line : 0)
      OS << "  ; line " << Line;
    OS << '\n';
    if (N.Body)
      print(*N.Body, Source, Loops + N.Stated->Axes.size(), OS);
  }
}

} // namespace

void printGraph(const Graph &G, const SourceInfo *Source, raw_ostream &OS) {
  print(G, Source, 0, OS);
}

} // namespace matlens
