#include "analyzer/report/Reasons.h"

#include <algorithm>
#include <ranges>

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

/// In the order of the kinds.
static constexpr auto KindNames = std::to_array<std::string_view>(
    {"parameter", "start",       "step",       "stride",   "flag",
     "pointer",   "range",       "mean",       "offsets",  "loaded-bound",
     "size",      "trips",       "mean-trips", "sampled",  "cut-short",
     "branch",    "mean-branch", "exit",       "unlikely", "irreducible",
     "alignment", "processor",   "tile-shape", "stated",   "call",
     "recursion"});
static_assert(KindNames.size() == size_t(Assumption::Kind::Recursion) + 1);

std::string_view nameOf(Assumption::Kind Is) { return KindNames[size_t(Is)]; }

Assumption::Kind assumptionKindOf(std::string_view Name) {
  const auto *Found = std::ranges::find(KindNames, Name);
  return Found == KindNames.end() ? Assumption::Kind::Stated
                                  : Assumption::Kind(Found - KindNames.begin());
}

bool Assumption::leavesSizeOpen() const {
  return std::ranges::count(
      std::array{Kind::Parameter, Kind::Range, Kind::Offsets, Kind::LoadedBound,
                 Kind::Size, Kind::Trips, Kind::CutShort, Kind::Irreducible},
      Is);
}

/// " at gemm.h:40 (called from layer.h:12, called from line 7)".
std::string Assumption::place() const {
  std::string Way;
  for (const Location &Step : std::views::reverse(Inside))
    Way += Step.File + ":" + std::to_string(Step.Line) +
           (Way.empty() ? " (" : ", ") + "called from ";
  return Line ? " at " + Way + "line " + std::to_string(Line) +
                    (Inside.empty() ? "" : ")")
              : "";
}

std::string Assumption::subject() const {
  if (Is == Kind::Recursion)
    return "the recursion of " + Name;
  return Name.empty() ? "the call through a pointer" + place() : Name;
}

std::string Assumption::sentence() const {
  std::string At = place(), Number = std::to_string(Amount);
  std::string Setting = "; give its value with --set " + Name + "=N";
  std::string Taken = Name + " = " + Number + ", ";
  switch (Is) {
  case Kind::Parameter:
    return Taken + "a loop bound" + Setting;
  case Kind::Start:
    return Taken + "where a loop starts or by which it is shortened" + Setting;
  case Kind::Step:
    return Taken + "a step or a divisor" + Setting;
  case Kind::Stride:
    return Taken + "a stride that is as long as any row" + Setting;
  case Kind::Flag:
    return Taken + "which leads to the most work" + Setting;
  case Kind::Pointer:
    return Name + (Amount ? " is not null" : " is null") +
           ", which leads to the most work";
  case Kind::Range:
    return Taken + "the elements from one pointer to another" + Setting;
  case Kind::Mean:
    return Taken + "which fits the profile best; it may vary from call to call";
  case Kind::MeanTrips:
    return "the loop" + At + " runs " + Number +
           " times, its mean in the profile";
  case Kind::Offsets:
    return "the loop bounds in " + Name + " lie " + Number + " apart";
  case Kind::LoadedBound:
    return "a value that the loop" + At + " depends on is taken as " + Number;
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
    return "the branch" + At + " takes its costliest side";
  case Kind::MeanBranch:
    return "the branch" + At + " takes each side as often as in the profile";
  case Kind::Exit:
    return "the early exit" + At + " is not taken";
  case Kind::Unlikely:
    return "the branch" + At + " takes the side that is marked as likely";
  case Kind::Alignment:
    return "arrays start at a multiple of " + Number + " bytes";
  case Kind::Processor:
    return "cpuid answers 0, so code that asks about the CPU takes its "
           "defaults";
  case Kind::Irreducible:
    return "the cycle" + At + " has several entries and is counted once";
  case Kind::Call:
    if (!Name.empty())
      return "calls to " + Name + " are not counted";
    [[fallthrough]];
  case Kind::Recursion:
    return subject() + " is not counted";
  case Kind::TileShape:
    return "tiles that a configuration shapes are taken as 16 rows of 64 bytes";
  case Kind::Stated:
    break;
  }
  return Name;
}

} // namespace matlens::report
