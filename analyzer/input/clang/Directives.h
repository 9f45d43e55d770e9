// What a source says about other files, read without compiling it. Conditions
// are not evaluated, so both sides of an `#if` count.

#pragma once

#include "analyzer/input/clang/Flags.h"

namespace matlens {

struct Directives {
  /// As written, without their quotes or brackets.
  Words Includes;
  /// The C++20 module or partition that others can import from this file.
  std::string Module;
  /// Partitions have their full names, as in "algebra:solvers".
  Words Imports;
};

/// Empty if the file cannot be read; compiling it will say why.
Directives scanDirectives(const std::string &Path);

} // namespace matlens
