// A whole as the gate keeps it: for each chain of calls, the lines of the
// function at its end, each by what it computes and with the work that it does.

#pragma once

#include "analyzer/report/Report.h"

#include <set>

namespace matlens::report {

/// A baseline keeps neither of its line numbers.
struct Row : Statement {
  /// With that of the libraries that it calls.
  Work Done;

  bool isLoop() const { return !Bounds.empty(); }
};

struct Frame {
  /// The user's functions on the way. The function itself has an empty path.
  std::vector<std::string> Path;
  unsigned Restricted = 0;
  /// The first is the function's head.
  std::vector<Row> Rows;

  /// A baseline keeps none of these. The calls are rows of the parent.
  std::string File;
  unsigned Parent = 0;
  std::set<unsigned> CalledFrom;
};

/// Parents come before their children. There are none without an outline.
std::vector<Frame> framesOf(const Function &F, const Whole &W);

} // namespace matlens::report
