// The one model of a table. Text, HTML, Markdown and the app only draw it.

#pragma once

#include "analyzer/report/Figures.h"
#include "analyzer/support/Strings.h"

namespace matlens {

/// "~12" rests on an assumption, and "12+" lacks work that is not counted.
inline std::string marked(const std::string &Number, report::Certainty Is,
                          report::Scope Covers = report::Scope::WithCallees) {
  return (Is == report::Certainty::Assumed ? "~" : "") + Number +
         (Covers == report::Scope::Incomplete ? "+" : "");
}

struct Cell {
  std::string Text;
  /// The number behind the text, for bars and for sorting.
  std::optional<double> Value;
  report::Certainty Is = report::Certainty::Counted;
  /// More about it, for a view that has room.
  std::string Note;
  /// A word that picks its colour, such as "wrong".
  std::string Kind;

  Cell(std::string Words) : Text(std::move(Words)) {}
  Cell(const char *Words) : Text(Words) {}
  Cell(std::string Words, double Number,
       report::Certainty Is = report::Certainty::Counted, std::string Note = "")
      : Text(std::move(Words)), Value(Number), Is(Is), Note(std::move(Note)) {}

  static Cell ofCount(uint64_t Count) {
    return {withSeparators(Count), double(Count)};
  }
  static Cell of(const report::Figure &F, std::string Note = "") {
    return {marked(withSeparators(F.Value),
                   F.Value ? F.Is : report::Certainty::Counted, F.Covers),
            double(F.Value), F.Is, std::move(Note)};
  }
  /// Where there is no such figure.
  static Cell unknown(std::string Why = "") {
    Cell Dash("-");
    Dash.Is = report::Certainty::Unknown;
    Dash.Note = std::move(Why);
    return Dash;
  }
  bool isUnknown() const { return Is == report::Certainty::Unknown; }
};

using Row = std::vector<Cell>;

struct Table {
  /// The first is the heading.
  std::vector<Row> Rows;
  /// These come first and are set flush left; the others hold numbers.
  unsigned TextColumns = 1;
  /// Its rows are alike, so any order makes sense.
  bool MaySort = false;
};

} // namespace matlens
