// What the paths of a walk have executed. A path holds only the mark of its
// last entry, so it forks for nothing, and a path that is dropped adds nothing.

#pragma once

#include "analyzer/report/Counts.h"

#include <vector>

namespace matlens::walk {

class Tally {
public:
  /// 0 is the mark of a path that has done nothing.
  using Mark = uint32_t;

  Mark add(Mark Before, uint32_t Counter, uint64_t Amount) {
    Entries.push_back({Amount, Before, Counter, false});
    return Entries.size() - 1;
  }
  /// After \p Before, all that leads up to \p Pass runs so many times.
  Mark repeat(Mark Before, Mark Pass, uint64_t Times) {
    Entries.push_back({Times, Before, Pass, true});
    return Entries.size() - 1;
  }

  std::vector<uint64_t> totals(Mark Last, size_t Counters) const {
    std::vector<uint64_t> Totals(Counters), Runs(Entries.size());
    Runs[Last] = 1;
    for (Mark Id = Last; Id > 0; --Id) {
      const Entry &E = Entries[Id];
      Runs[E.Before] = report::addCounts(Runs[E.Before], Runs[Id]);
      uint64_t &Sum = E.Repeats ? Runs[E.Subject] : Totals[E.Subject];
      Sum = report::addCounts(Sum, report::multiplyCounts(Runs[Id], E.Amount));
    }
    return Totals;
  }

private:
  struct Entry {
    uint64_t Amount = 0;
    Mark Before = 0;
    /// A counter, or the mark of what it repeats.
    uint32_t Subject = 0;
    bool Repeats = false;
  };
  std::vector<Entry> Entries{1};
};

} // namespace matlens::walk
