// Flags that come from a file are data: a compile database, a baseline or a
// saved report may be anyone's. They may say how to read and compile a source,
// but may not make clang load code, run a program or write a file.

#pragma once

#include "analyzer/input/clang/Flags.h"

#include <set>

namespace matlens {

/// Removes the flags that are not allowed, and adds them to \p LeftOut. Those
/// that only name the command's input, output and action go without a word.
void keepAllowed(std::vector<Flag> &Flags, std::set<std::string> &LeftOut);

} // namespace matlens
