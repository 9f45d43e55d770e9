#include "analyzer/driver/Listing.h"

#include "analyzer/count/Count.h"
#include "analyzer/count/Describe.h"
#include "analyzer/count/Numeric.h"
#include "analyzer/count/Outlined.h"
#include "analyzer/support/Symbols.h"
#include "lowering/support/Demangle.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace matlens {

static report::Function describeFunction(const Function &F) {
  report::Location Where = locationOf(F);
  report::Function Out{demangled(F.getName()), F.getName().str(), Where.File,
                       Where.Line};
  Out.Inline = F.hasLinkOnceODRLinkage() || F.hasWeakODRLinkage();
  SourceInfo Source(F);
  for (const Argument &Parameter : F.args())
    Out.Parameters.push_back(Source.nameOf(Parameter));
  return Out;
}

static bool isHeld(const Function &F, const Request &Asked) {
  for (auto Held = Asked.Held.lower_bound({F.getName().str(), ""});
       Held != Asked.Held.end() && Held->first == F.getName(); ++Held)
    if (!F.hasLocalLinkage() ||
        sys::fs::equivalent(
            locationOf(F).File,
            (std::filesystem::path(Asked.Root) / Held->second).string()))
      return true;
  return false;
}

std::vector<report::Function> listFunctions(Inputs &All, const Request &Asked,
                                            Calls &Counted) {
  std::vector<report::Function> Functions;
  StringSet<> Seen;
  // A function may be inlined for one target, and remain for another.
  for (const std::string &Name : Asked.Targets) {
    const Module &M = *All.of(Name).Code;
    NumericCode Numeric(Counted.codeOf(M), Counted.userCode());
    for (const Function &F : M) {
      if (F.isDeclaration() || !Seen.insert(F.getName()).second)
        continue;
      const Function *Owner = Asked.runsCode() ? &F : ownerOf(F);
      if (!Owner || !isSelected(Owner->getName(), Asked.Functions))
        continue;
      // What a file exports is its own, in whichever header it stands.
      bool IsUsers =
          Owner->hasExternalLinkage() || !Counted.userCode().isLibrary(*Owner);
      if (((IsUsers || Asked.runsCode()) && Numeric.contains(*Owner)) ||
          isHeld(*Owner, Asked))
        Functions.push_back(describeFunction(F));
    }
  }
  return Functions;
}

void absorbRegions(Inputs &All, std::vector<report::Function> &Functions) {
  for (report::Function &Region : Functions) {
    if (!isOutlined(Region.Symbol))
      continue;
    for (report::Lowering &L : std::exchange(Region.Lowerings, {})) {
      const Function *Code =
          ownerOf(*All.of(L.Target).Code->getFunction(Region.Symbol));
      auto Owner = std::ranges::find(
          Functions, Code ? Code->getName() : "",
          [](const report::Function &F) { return StringRef(F.Symbol); });
      if (Owner == Functions.end() || !isAboutMatrixCode(L))
        continue;
      for (report::Lowering &Own : Owner->Lowerings)
        if (Own.Target == L.Target && !Own.Subprograms.empty())
          absorbOutlined(Own, L);
    }
  }
}

} // namespace matlens
