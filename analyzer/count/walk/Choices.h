// The values that a walk gives to a function's inputs. They hold no IR, so the
// choices made on the source's own loops serve for the code of every target.

#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace matlens {

/// What `--set` gives, by the name of a parameter or of a member.
using GivenSizes = std::map<std::string, int64_t>;

/// Stands in for a bound or a trip count that nothing gives.
inline constexpr int64_t AssumedBound = 64;

namespace walk {

/// What an input does to the control flow, from the weightiest part down.
enum class Role {
  Bound,   ///< A loop runs longer if it is larger.
  Range,   ///< A pointer at which a loop ends.
  Offsets, ///< An array in which neighbours give the start and end of a loop.
  Step,    ///< A counter moves by it, or a bound is divided by it.
  Start,   ///< A loop runs shorter if it is larger.
  Stride,  ///< An address moves by it.
  Flag     ///< It decides a branch.
};

struct Choice {
  Role As = Role::Bound;
  int64_t Value = 0;
  /// A range has Value elements of Unit bytes, in the object of this key.
  std::string Object;
  int64_t Unit = 0;
};

struct Choices {
  GivenSizes Given;
  /// By the key of an input.
  std::map<std::string, Choice> Made;
};

} // namespace walk
} // namespace matlens
