// From any number of inputs of any kind to one report.

#pragma once

#include "analyzer/driver/Request.h"
#include "analyzer/report/Paths.h"

namespace matlens {

struct Project {
  /// Files, or directories of remark files. With a build directory they select
  /// from its compile commands, and none means all.
  std::vector<std::string> Inputs;
  std::string BuildDirectory;
  /// 0 means one for each core.
  unsigned Jobs = 0;
  report::PathMap Moved;
  /// The bytes of the one input, if it was read already; a pipe reads once.
  const llvm::MemoryBuffer *Contents = nullptr;
};

/// One file, and how its build compiles it.
struct TranslationUnit {
  std::string Path;
  /// Where the flags are meant to run; empty without a compile command.
  std::string Directory;
  std::vector<std::string> Flags;
  /// Why it cannot be read, if that is known beforehand.
  std::string Problem;

  /// Changes into its directory, and puts its flags before those given.
  llvm::Error enter(Request &Asked) const;
};

llvm::Expected<std::vector<TranslationUnit>> listUnits(const Project &Whole);

/// A file that fails is named on standard error and in the report's `Failed`,
/// and the others go on. \p MadeWith is recorded for the code that is lowered.
llvm::Expected<report::Report> gather(const Project &Whole,
                                      const Request &Asked,
                                      const report::Settings &MadeWith);

} // namespace matlens
