// A command line, cut into flags by clang's own option table.

#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

#include <string>
#include <vector>

namespace matlens {

using Words = std::vector<std::string>;

struct Flag {
  /// A clang::options::ID, which is the same for all spellings of an option.
  unsigned Id = 0;
  Words Values;
  /// As it was written, without Carrier.
  Words Spelling;
  /// -Xclang or -Xpreprocessor, if it goes past the driver to the front end.
  std::string Carrier;

  /// Whether it is that option, or belongs to that group of options.
  bool is(unsigned OptionOrGroup) const;
  bool operator==(const Flag &) const = default;
};

/// Puts the contents of response files and of config files in their place.
/// Relative names start from \p Directory, or if that is empty, from here.
llvm::Expected<Words> expandFiles(llvm::ArrayRef<std::string> Given,
                                  const std::string &Directory = "");

/// What -Xclang, -Xpreprocessor and -Wp, carry comes last, as flags of its own.
std::vector<Flag> parseFlags(llvm::ArrayRef<std::string> Expanded);
/// For the words after `clang -cc1`.
std::vector<Flag> parseFrontEndFlags(llvm::ArrayRef<std::string> Expanded,
                                     const std::string &Carrier = "-Xclang");

/// The way back to a command line.
Words spell(llvm::ArrayRef<Flag> Flags);

/// Whether -g0 has the last word on debug info.
bool refusesDebugInfo(llvm::ArrayRef<Flag> Flags);

/// Whether it loads a copy of our plugin, from whatever folder.
bool loadsOurPlugin(const Flag &F);
/// The OPTIONS of `-mllvm -matlens=OPTIONS`.
std::optional<std::string> pluginOptionsOf(const Flag &F);

} // namespace matlens
