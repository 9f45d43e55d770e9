// What the paths of a walk have executed. A path holds only the mark of its
// last entry, so it forks for nothing, and a path that is dropped adds nothing.

#pragma once

#include "analyzer/report/Counts.h"

#include <algorithm>
#include <bit>
#include <vector>

namespace matlens::walk {

class Tally {
public:
  /// 0 is the mark of a path that has done nothing.
  using Mark = uint32_t;

  Mark add(Mark Before, uint32_t Counter, uint64_t Amount) {
    return append({Amount, Before, Counter, Entry::Adds});
  }
  /// After \p Before, all that leads up to \p Pass runs so many times.
  Mark repeat(Mark Before, Mark Pass, uint64_t Times) {
    return append({Times, Before, Pass, Entry::Repeats});
  }
  /// The runs come by way of \p Other for this share, and else by \p One.
  Mark blend(Mark One, Mark Other, double Share) {
    return append({std::bit_cast<uint64_t>(Share), One, Other, Entry::Blends});
  }

  std::vector<uint64_t> totals(Mark Last, size_t Counters) const {
    // It holds each count exactly, and a share of one as well.
    using Real = long double;
    constexpr Real Most = report::MaxCount;
    std::vector<Real> Sums(Counters), Runs(Entries.size());
    Runs[Last] = 1;
    for (Mark Id = Last; Id > 0; --Id) {
      const Entry &E = Entries[Id];
      Real Own = std::min(Runs[Id], Most);
      Real Passed =
          Own * (E.Does == Entry::Blends ? std::bit_cast<double>(E.Amount)
                                         : Real(E.Amount));
      Runs[E.Before] += E.Does == Entry::Blends ? Own - Passed : Own;
      (E.Does == Entry::Adds ? Sums : Runs)[E.Subject] += Passed;
    }
    std::vector<uint64_t> Totals(Counters);
    std::ranges::transform(Sums, Totals.begin(), [&](Real Sum) {
      auto Whole = uint64_t(std::min(Sum, Most));
      return report::addCounts(Whole, Sum - Whole >= 0.5);
    });
    return Totals;
  }

private:
  struct Entry {
    uint64_t Amount = 0;
    Mark Before = 0;
    /// A counter, or the mark of what it repeats or blends in.
    uint32_t Subject = 0;
    enum Action : uint8_t { Adds, Repeats, Blends } Does = Adds;
  };

  Mark append(const Entry &New) {
    Entries.push_back(New);
    return Entries.size() - 1;
  }

  std::vector<Entry> Entries{1};
};

} // namespace matlens::walk
