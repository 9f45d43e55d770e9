// A function's source lines, each by what it computes. With them the gate finds
// the line that was edited, although it has neither the old source nor its line
// numbers.

#pragma once

#include "analyzer/report/Reasons.h"

namespace matlens::report {

/// All the code on one line, before it is optimized.
struct Statement {
  unsigned Line = 0;
  /// A hash of its operations, types and constants. Names of locals, comments
  /// and places play no part in it.
  std::string Code;
  /// For each loop that starts on the line: the constant that its counter is
  /// compared with, or 0.
  std::vector<int64_t> Bounds;
  /// The last line of those loops.
  unsigned LoopsEnd = 0;
  /// Of matrix types.
  unsigned Products = 0;
  /// Without their scopes and template arguments, and sorted.
  std::vector<std::string> Calls;
};

struct Outline {
  /// As a Callee has them.
  std::string Name;
  Location Where;
  /// The parameters that are `restrict`.
  unsigned Restricted = 0;
  /// By line. The first is that of the function's head.
  std::vector<Statement> Statements;
};

} // namespace matlens::report
