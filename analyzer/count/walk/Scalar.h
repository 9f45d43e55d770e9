// What the walk knows of one integer or pointer. A number comes with its slope
// in each loop that is running, so that one pass through a loop's body can
// stand for many iterations:
//
//   for (i = 2; ...; ++i)         level 1
//     for (j = 0; ...; j += 4)    level 2
//       8 * i + j                 16, with slope 8 at level 1 and 4 at level 2
//       i * i                     4, and erratic at level 1

#pragma once

#include "llvm/ADT/ArrayRef.h"

#include <array>
#include <cstdint>

namespace matlens::walk {

/// Both count from 1, and 0 stands for none. Inputs.h has their tables.
using ObjectId = uint32_t;
using InputId = uint32_t;

/// The outermost running loop is level 1, whichever function it is in.
using LevelSet = uint64_t;
constexpr LevelSet levelBit(unsigned Level) {
  return LevelSet{1} << std::min(Level, 63U);
}

struct Slope {
  int64_t Step = 0;
  unsigned Level = 0;

  bool operator==(const Slope &) const = default;
};

/// Which inputs would have to be known for a value to be.
struct Cause {
  enum Use : uint8_t {
    Adds,    ///< The value grows with Raises, and shrinks with Lowers.
    Steps,   ///< Raises is a step or a divisor, for which Hint would do.
    Chooses, ///< Raises was compared with Hint.
    Spans,   ///< From the object Lowers to the object Raises, in Hint bytes.
    Packs    ///< Raises holds two numbers of 32 bits.
  };
  InputId Raises = 0, Lowers = 0;
  int64_t Hint = 0;
  /// The innermost level at which the value is new in each iteration.
  unsigned FreshAt = 0;
  Use How = Adds;

  bool namesInput() const { return Raises || Lowers; }
  Cause negated() const;
};

struct Scalar {
  /// Sign-extended, so that `true` is -1. For a pointer it is the offset in its
  /// object, and for a floating-point number its bits.
  int64_t Number = 0;
  ObjectId Base = 0;
  bool IsKnown = false;
  /// The object's address is subtracted, not added.
  bool IsNegated = false;
  /// The levels at which it changes, but not by a fixed step.
  LevelSet Erratic = 0;
  /// Only if it is not known.
  Cause Why;

  static Scalar of(int64_t Number, ObjectId Base = 0) {
    Scalar Known;
    Known.Number = Number;
    Known.Base = Base;
    Known.IsKnown = true;
    return Known;
  }
  static Scalar unknown(Cause Why, LevelSet Erratic = 0) {
    Scalar Open;
    Open.Erratic = Erratic;
    Open.Why = Why;
    return Open;
  }

  /// Outermost first. A value that is not known may still have slopes.
  llvm::ArrayRef<Slope> slopes() const { return {Slopes.data(), SlopeCount}; }
  int64_t slopeAt(unsigned Level) const;
  /// When there are too many, the outermost turns erratic.
  void setSlope(unsigned Level, int64_t Step);
  /// Gives up the slopes at these levels.
  void makeErratic(LevelSet Levels);

  LevelSet movesAt() const;
  bool isFixed() const { return IsKnown && !SlopeCount && !Erratic; }
  bool isNumber() const { return IsKnown && !Base; }
  bool isSameAs(const Scalar &Other) const;

private:
  uint8_t SlopeCount = 0;
  std::array<Slope, 4> Slopes;
};

/// These wrap at 64 bits.
Scalar sum(const Scalar &A, const Scalar &B);
Scalar scaled(const Scalar &A, int64_t Factor);
inline Scalar difference(const Scalar &A, const Scalar &B) {
  return sum(A, scaled(B, -1));
}
/// The value that \p A has so many iterations later.
Scalar advanced(const Scalar &A, int64_t Step, uint64_t Iterations);

/// Why a result of both is unknown, where at least one of them is.
Cause causeOf(const Scalar &A, const Scalar &B);

} // namespace matlens::walk
