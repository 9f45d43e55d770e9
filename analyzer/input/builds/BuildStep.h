// One entry of a compilation database, taken apart.

#pragma once

#include "analyzer/input/builds/CompileCommands.h"
#include "analyzer/input/clang/Language.h"

namespace matlens {

struct BuildStep {
  /// Both are absolute.
  std::string Directory;
  std::string File;
  /// The file as the command names it.
  std::string SpelledFile;
  /// Absolute; empty if the command names none.
  std::string Output;
  /// As the command names it, after any launcher.
  std::string Compiler;
  /// What its name starts with, as in aarch64-linux-gnu-g++.
  std::string CompilerTriple;
  /// It is `clang -cc1`, which Bear records beside the driver that ran it.
  bool IsFrontEndCall = false;
  Language Written;
  /// With those that the compiler's name implies. None has been checked yet.
  std::vector<Flag> Flags;
  /// Why its flags cannot be read, if they cannot.
  std::string Problem;

  /// \p Path starts from the step's directory.
  std::string locate(const std::string &Path) const;
};

BuildStep readStep(const CompileCommand &Command);

} // namespace matlens
