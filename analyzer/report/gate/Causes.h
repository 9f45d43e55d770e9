// Finds the lines that were edited, and charges each change in a row's work to
// the edit that accounts for it.

#pragma once

#include "analyzer/report/gate/Summary.h"

namespace matlens::report {

struct Cause {
  Location Where;
  /// "one more product", "the loop is new".
  std::string Text;
  /// The work of the rows that it accounts for.
  Work Before, After;
  /// Otherwise its place is only where the work has grown most.
  bool IsEdit = false;
  bool LosesRestrict = false;
  /// If it is a loop, its last line.
  unsigned LastLine = 0;

  bool covers(const Location &Place) const {
    return Place.File == Where.File && Place.Line >= Where.Line &&
           Place.Line <= std::max(Where.Line, LastLine);
  }
  bool addsArithmetic() const {
    return After.arithmetic() > Before.arithmetic();
  }
  /// For ranking.
  uint64_t growth() const;
};

/// Every edit, the function's own first and by their lines, also one that adds
/// no work. There are none unless both sides have frames.
std::vector<Cause> findCauses(const Summary &Old, const Summary &New);

/// If the two sides were counted for other machines or sizes, a sentence that
/// says so.
std::string describeOtherSettings(const Summary &Old, const Summary &New);

} // namespace matlens::report
