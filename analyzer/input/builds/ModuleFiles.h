// Precompiles the C++20 modules that a build's files import. The build's own
// module files may be GCC's, may not exist yet, and fit only its very flags.

#pragma once

#include "analyzer/input/InputOptions.h"
#include "analyzer/input/builds/BuildFlags.h"
#include "analyzer/input/clang/Directives.h"
#include "analyzer/support/MemoryFile.h"

namespace matlens {

class ModuleFiles {
public:
  ModuleFiles(llvm::ArrayRef<BuildStep> All, BuildFlags &Flags,
              InputOptions Given)
      : All(All), Flags(Flags), Given(std::move(Given)) {}

  /// The step's flags, with our module files in place of the build's. Those
  /// stay if it imports a module whose source is not part of the build.
  llvm::Expected<Words> flagsFor(const BuildStep &Step);

  const Directives &directivesOf(const BuildStep &Step);

  /// The flags name these, so they have to outlive the compiles.
  using Files = std::map<std::string, std::shared_ptr<MemoryFile>>;
  const Files &files() const { return Made; }

private:
  const BuildStep *providerOf(const std::string &Module);
  /// Each after those that it imports. Nothing if one has no provider.
  std::optional<Words> modulesUnder(const BuildStep &Step);
  llvm::Error precompile(const std::string &Module);

  llvm::ArrayRef<BuildStep> All;
  BuildFlags &Flags;
  InputOptions Given;
  std::map<std::string, Directives> Scanned;
  std::optional<std::map<std::string, const BuildStep *>> Providers;
  /// Null for one that does not compile, or is being compiled.
  Files Made;
};

} // namespace matlens
