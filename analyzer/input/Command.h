// The command that clang gets for an input: the user's flags, and after them
// the few that matlens needs.

#pragma once

#include "analyzer/input/InputOptions.h"
#include "analyzer/input/clang/Invocation.h"

namespace matlens {

struct ClangCommand {
  /// The flags and the input, without an action or an output.
  Words Arguments;
  Invocation Meaning;
  /// What the flags give to our plugin, which is not loaded.
  std::string PluginOptions;
  bool LoadsPlugin = false;
  /// The flags say -O0, and the command says -O2.
  bool RaisesLevel = false;
  /// The command has -fenable-matrix, and the flags do not.
  bool AddsMatrixTypes = false;
};

/// \p Flags are the options' ClangFlags, parsed.
llvm::Expected<ClangCommand> commandForSource(const std::string &Path,
                                              std::vector<Flag> Flags,
                                              const InputOptions &Opts);
llvm::Expected<ClangCommand> commandForIr(const llvm::Triple &Arch,
                                          std::vector<Flag> Flags,
                                          const InputOptions &Opts);

} // namespace matlens
