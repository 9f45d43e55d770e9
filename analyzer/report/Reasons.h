// Why a lowering and its figures are what they are. Code reads the kinds; the
// sentences are made from them, for people.

#pragma once

#include "lowering/support/DecisionKind.h"

#include <cstdint>
#include <string>

namespace matlens::report {

/// A place in the source. Line 0 means that it is unknown.
struct Location {
  std::string File;
  unsigned Line = 0;
  unsigned Column = 0;
};

struct Decision {
  DecisionKind Kind = DecisionKind::Other;
  bool Taken = false;
  /// What was done, or what stood in the way.
  std::string Cause;
  Location Where;
  std::optional<unsigned> Node;

  bool declines(DecisionKind What) const { return Kind == What && !Taken; }
  /// The cause as a sentence that can stand alone.
  std::string reason() const;
  /// The way back, for a file that holds the sentence.
  void setReason(std::string_view Sentence);
};

/// Something that the counter could not know.
struct Assumption {
  enum class Kind {
    Parameter,   ///< The parameter Name bounds a loop, and is taken as Amount.
    LoadedBound, ///< The same for a value from memory.
    Size,
    Trips,
    Sampled,
    CutShort, ///< Only the first Amount iterations are counted.
    Branch,
    Irreducible,
    Call, ///< The callee Name is left out. It is empty for an indirect call.
    TileShape,
    Stated ///< A file gave only a sentence, which is in Name.
  } Is = Kind::Stated;
  unsigned Line = 0;
  std::string Name;
  uint64_t Amount = 0;

  auto operator<=>(const Assumption &) const = default;
  std::string sentence() const;
};

} // namespace matlens::report
