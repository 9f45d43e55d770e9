#include "analyzer/report/Reasons.h"

namespace matlens::report {

static constexpr std::string_view NotFused = "not fused: ";

std::string Decision::reason() const {
  return declines(DecisionKind::Fuse) ? std::string(NotFused) + Cause : Cause;
}

void Decision::setReason(std::string_view Sentence) {
  if (declines(DecisionKind::Fuse) && Sentence.starts_with(NotFused))
    Sentence.remove_prefix(NotFused.size());
  Cause = Sentence;
}

std::string Assumption::sentence() const {
  std::string At = Line ? " at line " + std::to_string(Line) : "";
  std::string Number = std::to_string(Amount);
  switch (Is) {
  case Kind::Parameter:
    return Name + " = " + Number +
           ", a loop bound; give its value with --set " + Name + "=N";
  case Kind::LoadedBound:
    return "the loop bound " + (Name.empty() ? "" : Name + " ") +
           "that is read" + At + " is taken as " + Number;
  case Kind::Size:
    return "an unknown size" + At + " is taken as " + Number;
  case Kind::Trips:
    return "the loop" + At + " has an unknown trip count, taken as " + Number;
  case Kind::Sampled:
    return "the loop" + At +
           " has too many unlike iterations to sum; they are sampled";
  case Kind::CutShort:
    return "the loop" + At + " is counted for its first " + Number +
           " iterations only";
  case Kind::Branch:
    return "both sides of the branch" + At + " are counted";
  case Kind::Irreducible:
    return "the cycle" + At + " has several entries and is counted once";
  case Kind::Call:
    return Name.empty() ? "the call" + At + " is left out"
                        : "calls to " + Name + " are left out";
  case Kind::TileShape:
    return "tiles that a configuration shapes are taken as 16 rows of 64 bytes";
  case Kind::Stated:
    break;
  }
  return Name;
}

} // namespace matlens::report
