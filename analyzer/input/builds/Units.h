// From the inputs on the command line, and a build, to the files to work on.

#pragma once

#include "analyzer/input/InputOptions.h"
#include "analyzer/report/Paths.h"
#include "analyzer/support/MemoryFile.h"

#include "llvm/Support/Error.h"

namespace llvm {
class MemoryBuffer;
} // namespace llvm

namespace matlens {

struct Project {
  /// Files, or directories of remark files. With a build directory they select
  /// from its compile commands, and none means all.
  std::vector<std::string> Inputs;
  std::string BuildDirectory;
  /// 0 means one for each core.
  unsigned Jobs = 0;
  report::PathMap Moved;
  /// Globs of the build's compilers that may be run, to ask for their headers.
  std::vector<std::string> QueryDrivers;
  /// The bytes of the one input, if it was read already; a pipe reads once.
  const llvm::MemoryBuffer *Contents = nullptr;
  /// Globs that select compile commands by their outputs; none means all.
  std::vector<std::string> Outputs;
  /// Sources without flags take those of the compile database around them.
  bool LooksForBuild = true;
  bool UsesCache = true;

  bool isPartOfBuild() const { return !Inputs.empty() || !Outputs.empty(); }
};

/// One file, and how its build compiles it.
struct TranslationUnit {
  std::string Path;
  /// Where the flags are meant to run; empty without a compile command.
  std::string Directory;
  /// The file as that command names it.
  std::string SpelledPath;
  std::vector<std::string> Flags;
  /// Why it cannot be read, if that is known beforehand.
  std::string Problem;
  /// The sources that it includes, as in a unity build: those that were asked
  /// for, and the others.
  std::vector<std::string> Members, OtherMembers;
  /// Several compile commands may differ only in their outputs. See
  /// report::FunctionKey.
  std::vector<std::string> Builds;
  /// That of its first command, if it names one.
  std::string Output;

  /// Changes into its directory, and puts its flags before those given.
  llvm::Error enter(InputOptions &Opts) const;
};

struct Units {
  std::vector<TranslationUnit> All;
  /// The precompiled modules that their flags name.
  std::vector<std::shared_ptr<MemoryFile>> ModuleFiles;
};

/// Says on standard error which entries and flags of a build it leaves out.
llvm::Expected<Units> listUnits(const Project &Whole,
                                const InputOptions &Given);

/// All those of the project's build, whatever its inputs, and without a word.
Units listWholeBuild(Project Whole, const InputOptions &Given);

} // namespace matlens
