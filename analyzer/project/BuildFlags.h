// Turns the command with which a build compiles a file, with whatever compiler,
// into flags under which our clang reads that file the same way.

#pragma once

#include "analyzer/project/CompileCommands.h"

#include <set>

namespace matlens {

class BuildFlags {
public:
  /// Fails if a response file cannot be read.
  llvm::Expected<std::vector<std::string>> of(const CompileCommand &Command);

  /// The flags so far that clang does not know.
  const std::set<std::string> &unknown() const { return Unknown; }

private:
  void dropUnknown(std::vector<std::string> &Flags);

  /// By the flags that clang was asked about, those that it refused.
  std::map<std::vector<std::string>, std::set<std::string>> Refused;
  std::set<std::string> Unknown;
};

} // namespace matlens
