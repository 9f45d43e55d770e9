// Why a lowering and its figures are what they are. Code reads the kinds; the
// sentences are made from them, for people.

#pragma once

#include "lowering/support/DecisionKind.h"

#include <cstdint>
#include <string>
#include <vector>

namespace matlens::report {

/// A place in the source. Line 0 means that it is unknown.
struct Location {
  std::string File;
  unsigned Line = 0;
  unsigned Column = 0;

  auto operator<=>(const Location &) const = default;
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
    // The input Name is taken as Amount.
    Parameter, ///< It bounds a loop.
    Start,     ///< A loop runs shorter if it is larger.
    Step,
    Stride,
    Flag,    ///< Of its values, this one leads to the most work.
    Pointer, ///< The same for a pointer; 0 is null.
    Range,   ///< The elements between two pointers.
    Mean,    ///< It varies in the profile, and this value fits best.
    Offsets, ///< An array of bounds that lie Amount apart.

    LoadedBound, ///< A bound that has no name.
    Size,
    Trips,
    MeanTrips, ///< They vary in the profile.
    Sampled,
    CutShort, ///< Only the first Amount iterations are counted.
    Branch,
    MeanBranch, ///< Its sides are mixed as in the profile.
    Exit,
    Unlikely,
    Irreducible,
    Alignment,
    Processor,
    TileShape,
    Stated, ///< A file gave only a sentence, which is in Name.

    // Work that is not counted.
    Call, ///< Of the function Name, or through a pointer if that is empty.
    Recursion
  } Is = Kind::Stated;
  /// In the function itself.
  unsigned Line = 0;
  std::string Name;
  int64_t Amount = 0;
  /// If the place is in a callee: each further call on the way, and the place.
  std::vector<Location> Inside;

  auto operator<=>(const Assumption &) const = default;
  /// Whether `--set` would replace it.
  bool namesInput() const { return Is <= Kind::Offsets; }
  /// The work may be any multiple of what is counted.
  bool leavesSizeOpen() const;
  bool leavesOutWork() const { return Is >= Kind::Call; }
  /// Of one that leaves out work: "printf", "the recursion of solve".
  std::string subject() const;
  std::string sentence() const;

private:
  std::string place() const;
};

std::string_view nameOf(Assumption::Kind Is);
/// Stated for a name that it does not know.
Assumption::Kind assumptionKindOf(std::string_view Name);

} // namespace matlens::report
