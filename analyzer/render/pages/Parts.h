// What several kinds of page are put together from.

#pragma once

#include "analyzer/render/Document.h"

namespace matlens::document {

/// Markdown folds the sections past these.
inline constexpr size_t MaxOpenSections = 10;

/// Gathers notes into one listing for each file.
class Listings {
public:
  /// Shows the line at which the function starts.
  Listings(const std::string &File, unsigned Line) { at({File, Line}); }

  Listing::Line &at(const report::Location &Where);
  /// A note that the line has already is not repeated.
  void add(const report::Location &Where, Note Said);
  void appendTo(std::vector<Block> &Blocks);

private:
  std::map<std::string, size_t> ByFile;
  std::vector<Listing> All;
  Listing::Line Nowhere;
};

/// \p Source is a report or a diff.
Document start(std::string Title, const auto &Source) {
  Document Out{.Title = std::move(Title), .Footer = "matlens"};
  if (!Source.Matlens.empty())
    Out.Footer += " " + Source.Matlens + ", LLVM " + Source.Llvm;
  Notes Failures;
  for (const std::string &Input : Source.Failed)
    Failures.push_back({"error", unread(Input)});
  Out.Summary.emplace_back(std::move(Failures));
  return Out;
}

Document withoutMatrixCode(const report::Report &R);

/// A cell for each function: its name, cut if it is long but unlike all others.
std::vector<Cell> nameCells(std::span<const report::Function> Functions);
Roofline rooflineOf(const report::Function &F);

} // namespace matlens::document
