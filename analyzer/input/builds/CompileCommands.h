// Reads a compilation database, compile_commands.json.

#pragma once

#include "analyzer/input/clang/Flags.h"
#include "analyzer/report/Paths.h"

namespace matlens {

struct CompileCommand {
  /// Both are absolute. The file itself may be a link.
  std::string Directory;
  std::string File;
  /// The whole command, with its compiler.
  Words Arguments;
};

/// \p Path is the database or its directory.
llvm::Expected<std::vector<CompileCommand>>
readCompileCommands(const std::string &Path, const report::PathMap &Moved);

} // namespace matlens
