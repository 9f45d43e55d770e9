#include "analyzer/render/Table.h"

#include "llvm/Support/Unicode.h"

using namespace llvm;

namespace matlens {

/// A longer cell, such as a template's name, gets a line of its own.
static constexpr size_t MaxColumnWidth = 44;

static size_t widthOf(const std::string &Cell) {
  int Width = sys::unicode::columnWidthUTF8(Cell);
  return Width < 0 ? Cell.size() : Width;
}

void printTable(raw_ostream &OS, const Table &T, unsigned Indent) {
  const auto &[Rows, TextColumns] = T;
  std::vector<size_t> Widths(Rows[0].size());
  for (const Row &Cells : Rows)
    for (auto [Width, Cell] : zip(Widths, Cells))
      if (widthOf(Cell) <= MaxColumnWidth)
        Width = std::max(Width, widthOf(Cell));

  for (auto [Number, Cells] : enumerate(Rows)) {
    if (Number == 0)
      OS.changeColor(raw_ostream::SAVEDCOLOR, /*Bold=*/true);
    size_t Start = Indent, Pending = Indent;
    for (auto [Column, Cell] : enumerate(Cells)) {
      size_t Width = Widths[Column], Own = widthOf(Cell);
      size_t Padding = Width - std::min(Width, Own);
      bool FlushLeft = Column < TextColumns;
      OS.indent(Pending + (FlushLeft ? 0 : Padding)) << printable(Cell);
      Start += Width + 2;
      Pending = 2 + (FlushLeft ? Padding : 0);
      if (Own > Width && Column + 1 < Cells.size()) {
        OS << '\n';
        Pending = Start;
      }
    }
    if (Number == 0)
      OS.resetColor();
    OS << '\n';
  }
}

} // namespace matlens
