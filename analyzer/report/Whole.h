// All the data work of one call, in the optimized code and with its callees;
// docs/counts.md has the rules.

#pragma once

#include "analyzer/report/Counts.h"
#include "analyzer/report/Reasons.h"

#include <optional>
#include <vector>

namespace matlens::report {

struct Work {
  uint64_t Loads = 0;
  uint64_t Stores = 0;
  uint64_t Compute = 0;
  uint64_t Shuffles = 0;
  uint64_t BytesLoaded = 0;
  uint64_t BytesStored = 0;
  uint64_t Flops = 0;
  uint64_t IntOps = 0;

  constexpr Work &operator+=(const Work &Other);
  constexpr Work operator*(uint64_t Times) const;
  constexpr bool operator==(const Work &) const = default;

  constexpr uint64_t operations() const {
    return addCounts(addCounts(Loads, Stores), addCounts(Compute, Shuffles));
  }
  constexpr uint64_t arithmetic() const { return addCounts(Flops, IntOps); }
};

struct WorkMetric {
  const char *Name;
  uint64_t Work::*Field;

  /// As limits and CSV spell it.
  std::string gauge() const { return std::string("whole.") + Name; }
};

/// Every field of Work, under its name in the JSON.
inline constexpr std::array WorkMetrics = {
    WorkMetric{"loads", &Work::Loads},
    WorkMetric{"stores", &Work::Stores},
    WorkMetric{"compute", &Work::Compute},
    WorkMetric{"shuffles", &Work::Shuffles},
    WorkMetric{"bytes_loaded", &Work::BytesLoaded},
    WorkMetric{"bytes_stored", &Work::BytesStored},
    WorkMetric{"flops", &Work::Flops},
    WorkMetric{"int_ops", &Work::IntOps}};

constexpr Work &Work::operator+=(const Work &Other) {
  for (const WorkMetric &M : WorkMetrics)
    this->*M.Field = addCounts(this->*M.Field, Other.*M.Field);
  return *this;
}

constexpr Work Work::operator*(uint64_t Times) const {
  Work Product;
  for (const WorkMetric &M : WorkMetrics)
    Product.*M.Field = multiplyCounts(this->*M.Field, Times);
  return Product;
}

/// Without `macs`.
constexpr Counts asCounts(const Work &Done) {
  return {Done.Loads,    Done.Stores,      Done.Compute,
          Done.Shuffles, Done.BytesLoaded, Done.BytesStored};
}

/// The function itself (the first entry), or one that it reaches by one chain
/// of calls, inlined or not. Parents come before their children.
struct Callee {
  std::string Name;
  /// Where it is defined, and where its parent calls it.
  Location Where, CalledAt;
  std::optional<unsigned> Parent;
  /// It stands for all the library's code that runs below it.
  bool IsLibrary = false;
  Work Self, Inclusive;
};

/// What one callee does on one line. A library's work stands on the line that
/// calls it.
struct LineWork {
  unsigned Subprogram = 0;
  Location Where;
  Work Done;
};

struct Whole {
  Work Total;
  /// Without the user's other functions.
  Work Own;
  /// Some of the work is in functions that were not inlined.
  bool MakesCalls = false;
  /// The places at which the code tests whether two arrays overlap. The figures
  /// are for arrays that do not.
  unsigned OverlapTests = 0;
  /// Of the structure of the counted code, with all that it may call.
  std::string Hash;
  std::vector<Callee> Subprograms;
  std::vector<LineWork> Lines;
};

} // namespace matlens::report
