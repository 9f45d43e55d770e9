#include "analyzer/render/Terminal.h"

#include "llvm/Support/Unicode.h"

using namespace llvm;

namespace matlens {

/// A longer cell, such as a template's name, gets a line of its own.
static constexpr size_t MaxColumnWidth = 44;

static size_t widthOf(const Cell &C) {
  int Width = sys::unicode::columnWidthUTF8(C.Text);
  return Width < 0 ? C.Text.size() : Width;
}

void printTable(raw_ostream &OS, const Table &T, unsigned Indent) {
  const std::vector<Row> &Rows = T.Rows;
  std::vector<size_t> Widths(Rows[0].size());
  for (const Row &Cells : Rows)
    for (auto [Width, Entry] : zip(Widths, Cells))
      if (widthOf(Entry) <= MaxColumnWidth)
        Width = std::max(Width, widthOf(Entry));

  for (auto [Number, Cells] : enumerate(Rows)) {
    if (Number == 0)
      OS.changeColor(raw_ostream::SAVEDCOLOR, /*Bold=*/true);
    size_t Start = Indent, Pending = Indent;
    for (auto [Column, Entry] : enumerate(Cells)) {
      size_t Width = Widths[Column], Own = widthOf(Entry);
      size_t Padding = Width - std::min(Width, Own);
      bool FlushLeft = Column < T.TextColumns;
      OS.indent(Pending + (FlushLeft ? 0 : Padding)) << printable(Entry.Text);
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
