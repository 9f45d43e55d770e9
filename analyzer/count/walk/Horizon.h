// For how many iterations the pass that is being walked holds. Each comparison
// on the way says what must stay true for it to come out the same; the horizon
// of a loop is the first iteration in which one of them would not.

#pragma once

#include "analyzer/count/walk/Scalar.h"

#include <optional>
#include <vector>

namespace matlens::walk {

inline constexpr uint64_t Forever = UINT64_MAX;

/// The first iteration in which a margin that is 0 or more falls below 0.
uint64_t iterationsWhileNotNegative(int64_t Margin, int64_t Step);

class Horizon {
public:
  unsigned depth() const { return Levels.size(); }
  void enterLoop() { Levels.emplace_back(); }
  void leaveLoop() { Levels.pop_back(); }

  /// The pass holds only while \p Margin is 0 or more, as it is now.
  void require(const Scalar &Margin);
  /// The pass holds for one iteration at these levels.
  void pin(LevelSet Set) { Pinned |= Set; }

  /// Of the innermost loop; at least 1.
  uint64_t reach() const;
  /// Ends a pass through the innermost loop that stood for so many iterations.
  /// What it required in all of them passes on to the loops around it.
  void endPass(uint64_t Iterations);

private:
  struct Level {
    uint64_t Reach = Forever;
    /// Those margins that an outer loop may bring down too.
    std::vector<Scalar> Margins;
  };
  std::vector<Level> Levels;
  LevelSet Pinned = 0;
};

} // namespace matlens::walk
