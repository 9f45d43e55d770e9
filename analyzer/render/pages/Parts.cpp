#include "analyzer/render/pages/Parts.h"

#include "analyzer/report/tables/Overview.h"

using namespace llvm;
namespace r = matlens::report;

namespace matlens::document {

static constexpr size_t LongestWholeName = 48;

Notes Listing::notesWithLines() const {
  Notes All;
  for (const auto &[Number, Own] : ByLine)
    for (const Note &N : Own.Said)
      All.push_back({N.Kind, "line " + std::to_string(Number) + ": " + N.Text});
  return All;
}

Listing::Line &Listings::at(const r::Location &Where) {
  if (!Where.Line)
    return Nowhere;
  auto [Entry, IsNew] = ByFile.try_emplace(Where.File, All.size());
  if (IsNew)
    All.push_back({Where.File});
  return All[Entry->second].ByLine[Where.Line];
}

void Listings::add(const r::Location &Where, Note Said) {
  Notes &Own = at(Where).Said;
  if (!std::ranges::count(Own, Said.Text, &Note::Text))
    Own.push_back(std::move(Said));
}

void Listings::appendTo(std::vector<Block> &Blocks) {
  Blocks.emplace_back(std::move(Nowhere.Said));
  for (Listing &L : All)
    Blocks.emplace_back(std::move(L));
}

Document withoutMatrixCode(const r::Report &R) {
  return start("No matrix code in " + inputsOf(R), R);
}

std::vector<Cell> nameCells(std::span<const r::Function> Functions) {
  std::map<std::string, unsigned> Bearers;
  for (const r::Function &F : Functions)
    ++Bearers[F.title()];
  std::vector<Cell> Cells;
  for (auto [F, Short] : zip(Functions, distinctNames(Functions))) {
    std::string Whole = F.title();
    if (Whole.size() <= LongestWholeName && Bearers[Whole] == 1)
      Cells.emplace_back(Whole);
    else
      Cells.emplace_back(Short).Note = Whole;
  }
  return Cells;
}

Roofline rooflineOf(const r::Function &F) {
  auto All = make_pointer_range(F.Lowerings);
  return {{All.begin(), All.end()}};
}

} // namespace matlens::document
