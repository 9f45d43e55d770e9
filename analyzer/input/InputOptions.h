// How an input is to be read.

#pragma once

#include "lowering/support/Options.h"

namespace matlens {

enum class Purpose { Counting, Running, Assembly, Object };

constexpr bool isMachineCode(Purpose For) { return For >= Purpose::Assembly; }

/// An empty string or 0 leaves the input's own setting.
struct InputOptions {
  std::string Triple;
  std::string Cpu;
  unsigned VectorBits = 0;
  std::optional<Layout> Order;
  std::vector<std::string> ClangFlags;
  /// For an input that names none; empty means the host's.
  std::string DefaultTriple;
  Purpose For = Purpose::Counting;
  /// The source as its build names it, which `__FILE__` and debug info show.
  std::string SpelledPath;
  /// After which clang names the files that it writes beside an object.
  std::string OutputPath = "-";
  /// A .profdata, by its absolute path.
  std::string ProfileFile;
  /// The source's bitcode, if it has been compiled already.
  std::string_view Compiled;
};

} // namespace matlens
