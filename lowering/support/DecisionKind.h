// What a decision of the engine is about. docs/lowering.md explains each kind.

#pragma once

#include "lowering/support/Spelling.h"

namespace matlens {

enum class DecisionKind {
  Target,
  Unit,
  Narrow,
  Fuse,
  Tile,
  Pack,
  Overlap,
  Transpose,
  Chain,
  Unroll,
  Dot,
  Fma,
  Loops,
  Tuning,
  /// From a file that another program or a later version wrote.
  Other
};

inline constexpr std::array DecisionKindNames = {
    Spelling<DecisionKind>{"target", DecisionKind::Target},
    Spelling<DecisionKind>{"unit", DecisionKind::Unit},
    Spelling<DecisionKind>{"narrow", DecisionKind::Narrow},
    Spelling<DecisionKind>{"fuse", DecisionKind::Fuse},
    Spelling<DecisionKind>{"tile", DecisionKind::Tile},
    Spelling<DecisionKind>{"pack", DecisionKind::Pack},
    Spelling<DecisionKind>{"overlap", DecisionKind::Overlap},
    Spelling<DecisionKind>{"transpose", DecisionKind::Transpose},
    Spelling<DecisionKind>{"chain", DecisionKind::Chain},
    Spelling<DecisionKind>{"unroll", DecisionKind::Unroll},
    Spelling<DecisionKind>{"dot", DecisionKind::Dot},
    Spelling<DecisionKind>{"fma", DecisionKind::Fma},
    Spelling<DecisionKind>{"loops", DecisionKind::Loops},
    Spelling<DecisionKind>{"tuning", DecisionKind::Tuning},
    Spelling<DecisionKind>{"other", DecisionKind::Other}};

constexpr std::string_view nameOf(DecisionKind Kind) {
  return DecisionKindNames[static_cast<size_t>(Kind)].Name;
}

constexpr DecisionKind decisionKindOf(std::string_view Name) {
  return lookUp(DecisionKindNames, Name).value_or(DecisionKind::Other);
}

} // namespace matlens
