// Turns the flags with which a build compiles a file, with whatever compiler,
// into flags under which our clang safely does the same.

#pragma once

#include "analyzer/input/builds/BuildStep.h"

#include <set>

namespace matlens {

class BuildFlags {
public:
  /// \p MayRun has globs of the compilers that may be asked for their headers.
  BuildFlags(llvm::ArrayRef<BuildStep> All, Words MayRun);

  std::vector<Flag> of(const BuildStep &Step);

  /// Names the flags that have been left out so far.
  void warnAboutLeftOut() const;

private:
  void findHeadersToPrecompile(const BuildStep &Step,
                               std::vector<Flag> &Flags) const;
  void dropRefused(const BuildStep &Step, std::vector<Flag> &Flags);
  const Words &toolchainOf(const BuildStep &Step);

  Words MayRun;
  /// The steps that precompile a header.
  std::vector<const BuildStep *> Headers;
  /// By the flags that clang was asked about, those that it refused.
  std::map<Words, std::vector<Flag>> Refusals;
  std::map<Words, Words> Toolchains;
  std::set<std::string> NotAllowed, Refused;
};

/// For the flags that a baseline or a report has recorded.
llvm::Expected<Words> screenRecordedFlags(const Words &Recorded);

} // namespace matlens
