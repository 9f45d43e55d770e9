#include "analyzer/driver/Calls.h"

#include "lowering/support/Place.h"

using namespace llvm;

namespace matlens {

UserCode userCodeOf(const Input &In, const Request &Asked) {
  const Module &M = *In.Code;
  if (Asked.ListsLibraries || M.debug_compile_units().empty())
    return {};
  if (In.IsSource)
    return {M.getName().str(), Asked.Root, In.SystemFolders};
  // IR may have been made anywhere, and of many files.
  return {fileOf(**M.debug_compile_units_begin()),
          "/",
          {"/usr/include", "/usr/lib", "/usr/local/include"}};
}

Calls::Calls(const Input &Source, const Request &Asked, Linker Link)
    : Source(*Source.Code), Given(Asked.Settings),
      Whose(userCodeOf(Source, Asked)), Link(std::move(Link)) {}

CodeBase::Finder Calls::finderFor(StringRef Part) const {
  if (!Link)
    return {};
  return [this, Part = Part.str()](StringRef Symbol) {
    return Link(Part, Symbol);
  };
}

CodeBase &Calls::codeOf(const Module &M) {
  return Code.try_emplace(&M, M, finderFor(part::Source)).first->second;
}

const Scenario &Calls::scenarioOf(const Function &F) {
  auto [Entry, IsNew] = Scenarios.try_emplace(F.getName());
  if (IsNew) {
    // A function may be inlined for one target, and remain for another.
    const Function *Original = findDefinition(Source, F.getName());
    const Function &Own = Original ? *Original : F;
    Entry->second =
        chooseScenario(Own, codeOf(*Own.getParent()), Given, &Whose);
  }
  return Entry->second;
}

CountedCall Calls::callOf(const Function &F) {
  const Function *Owner = isOutlined(F.getName()) ? ownerOf(F) : nullptr;
  return {codeOf(*F.getParent()), scenarioOf(Owner ? *Owner : F), Owner};
}

ParameterValues parametersIn(const Scenario &Call, const Function &F) {
  ParameterValues Values;
  SourceInfo Names(F);
  for (const Argument &A : F.args()) {
    auto Chosen = Call.Inputs.Made.find(Names.nameOf(A));
    if (Chosen != Call.Inputs.Made.end() && !A.getType()->isPointerTy())
      Values[A.getArgNo()] = Chosen->second.Value;
    else if (A.getType()->isIntegerTy())
      Values[A.getArgNo()] = AssumedBound;
  }
  return Values;
}

} // namespace matlens
