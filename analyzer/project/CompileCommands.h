// Reads a compilation database, compile_commands.json.

#pragma once

#include "analyzer/report/Paths.h"

#include "llvm/Support/Error.h"

namespace matlens {

struct CompileCommand {
  /// Both are absolute.
  std::string Directory;
  std::string File;
  /// The whole command, launcher and compiler included.
  std::vector<std::string> Words;
};

/// \p Path is the database or its directory. Entries for other languages than C
/// and C++ are left out.
llvm::Expected<std::vector<CompileCommand>>
readCompileCommands(const std::string &Path, const report::PathMap &Moved);

} // namespace matlens
