// The call in which each function of a file is counted. Its scenario is chosen
// once, and serves every target.

#pragma once

#include "analyzer/count/BlockRuns.h"
#include "analyzer/count/Scenario.h"
#include "analyzer/driver/Bundle.h"
#include "analyzer/driver/Request.h"
#include "analyzer/support/Parameters.h"

namespace matlens {

UserCode userCodeOf(const Input &In, const Request &Asked);

class Calls {
public:
  /// Scenarios are chosen on the code of \p Source, which must not change.
  Calls(const Input &Source, const Request &Asked, Linker Link = {});

  const UserCode &userCode() const { return Whose; }
  /// That of a module at the engine's point.
  CodeBase &codeOf(const llvm::Module &M);
  /// The functions of other files, from this part of their bundles.
  CodeBase::Finder finderFor(llvm::StringRef Part) const;

  /// \p F is at the engine's point, and must not change either.
  const Scenario &scenarioOf(const llvm::Function &F);
  /// For counting a copy of \p F.
  CountedCall callOf(const llvm::Function &F);

private:
  const llvm::Module &Source;
  const GivenSizes &Given;
  UserCode Whose;
  Linker Link;
  std::map<const llvm::Module *, CodeBase> Code;
  llvm::StringMap<Scenario> Scenarios;
};

/// A value for each parameter of \p F that is a number: the scenario's, or else
/// AssumedBound for an integer.
ParameterValues parametersIn(const Scenario &Call, const llvm::Function &F);

} // namespace matlens
