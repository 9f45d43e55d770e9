// The engine's options as users give them. The command line, the plugin and the
// app each take their names, their help and their parsing from this one table.

#pragma once

#include "lowering/support/Options.h"

#include <span>

namespace matlens {

enum Front : unsigned { InPlugin = 1, InCommandLine = 2, InApp = 4 };

struct OptionSpec {
  std::string_view Name;
  unsigned Fronts = 0;
  /// A few words for the app, and a sentence.
  std::string_view Title, Help;

  /// An option is a switch, or else it has a value.
  bool Options::*Switch = nullptr;
  /// How the value looks, and what an error message asks for.
  std::string Form, Expected;
  /// If there are only a few values.
  std::vector<std::string> Choices;
  /// False for an invalid value. It is null where the value names a file, since
  /// the engine reads none.
  bool (*Parse)(std::string_view Value, Options &Into) = nullptr;
};

std::vector<const OptionSpec *> optionsOf(Front In);

/// The command line changes no build, so it raises loops without being asked.
inline Options defaultsOf(Front In) { return {.RaiseLoops = In != InPlugin}; }

} // namespace matlens
