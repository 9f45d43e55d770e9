// Compares what two sides know of their own figures, so that a guess cannot
// pass for a gain.

#pragma once

#include "analyzer/report/gate/Causes.h"
#include "analyzer/report/gate/Diff.h"

namespace matlens::report {

struct Doubt : Finding {
  /// The figures leave out work of any size, and so say little.
  bool HidesWork = true;
};

/// For a count that has become an assumption, and for work that is no longer
/// counted. Their messages have only what their figures count.
std::vector<Doubt> findNewDoubts(const Summary &Old, const Summary &New,
                                 std::span<const Cause> Causes);

/// Whether a figure that fell shows that there is less work.
bool areKnownAlike(const Summary &Old, const Summary &New);

} // namespace matlens::report
