#include "analyzer/input/builds/ModuleFiles.h"

#include "analyzer/input/Input.h"
#include "analyzer/input/builds/Units.h"
#include "analyzer/support/Isolate.h"
#include "lowering/support/Place.h"

#include "clang/Options/Options.h"

using namespace llvm;
using namespace clang::options;

namespace matlens {

static bool isCxx(const BuildStep &Step) {
  return Step.Written.Is == Language::Source && Step.Written.Name == "c++";
}

const Directives &ModuleFiles::directivesOf(const BuildStep &Step) {
  auto [Entry, IsNew] = Scanned.try_emplace(Step.File);
  if (IsNew)
    Entry->second = scanDirectives(Step.File);
  return Entry->second;
}

const BuildStep *ModuleFiles::providerOf(const std::string &Module) {
  if (!Providers) {
    Providers.emplace();
    for (const BuildStep &Step : All)
      if (isCxx(Step) && !Step.IsFrontEndCall)
        Providers->try_emplace(directivesOf(Step).Module, &Step);
    Providers->erase("");
  }
  auto Found = Providers->find(Module);
  return Found == Providers->end() ? nullptr : Found->second;
}

std::optional<Words> ModuleFiles::modulesUnder(const BuildStep &Step) {
  // An import in a header shows only in the flags.
  Words Wanted = directivesOf(Step).Imports;
  for (const Flag &F : Step.Flags)
    if (F.Id == OPT_fmodule_file)
      Wanted.emplace_back(StringRef(F.Values[0]).split('=').first);

  Words Ordered;
  std::set<std::string> Seen;
  // A module is on the stack twice: to visit its imports, and to be listed.
  std::vector<std::pair<std::string, bool>> Stack;
  for (const std::string &Module : Wanted)
    Stack.emplace_back(Module, false);
  while (!Stack.empty()) {
    auto [Module, IsVisited] = Stack.back();
    Stack.pop_back();
    const BuildStep *Provider = providerOf(Module);
    if (!Provider)
      return std::nullopt;
    if (IsVisited) {
      Ordered.push_back(Module);
    } else if (Provider->File != Step.File && Seen.insert(Module).second) {
      Stack.emplace_back(Module, true);
      for (const std::string &Import : directivesOf(*Provider).Imports)
        Stack.emplace_back(Import, false);
    }
  }
  return Ordered;
}

Error ModuleFiles::precompile(const std::string &Module) {
  const BuildStep &Step = *providerOf(Module);
  Made[Module] = nullptr;
  TranslationUnit Unit{Step.File, Step.Directory, Step.SpelledFile};
  if (Error Failed = flagsFor(Step).moveInto(Unit.Flags))
    return Failed;
  Expected<std::string> Bytes =
      isolate(Step.File + ": error: cannot precompile it",
              [&]() -> Expected<std::string> {
                InputOptions Opts = Given;
                if (Error Failed = Unit.enter(Opts))
                  return Failed;
                return precompileModule(Step.File, Opts);
              });
  if (Bytes)
    Made[Module] = std::make_shared<MemoryFile>(*Bytes);
  return Bytes.takeError();
}

Expected<Words> ModuleFiles::flagsFor(const BuildStep &Step) {
  if (!Step.Problem.empty())
    return createStringError(Step.Problem);
  std::vector<Flag> Own = Flags.of(Step);
  std::optional<Words> Modules;
  if (isCxx(Step))
    Modules = modulesUnder(Step);
  if (!Modules)
    return spell(Own);

  erase_if(Own, [](const Flag &F) {
    return F.Id == OPT_fmodule_file || F.Id == OPT_fprebuilt_module_path;
  });
  Words Spelled = spell(Own);
  // A module and its importer have to agree on this.
  if (!Modules->empty())
    Spelled.emplace_back("-fenable-matrix");
  for (const std::string &Module : *Modules) {
    if (!Made.contains(Module))
      if (Error Failed = precompile(Module))
        errs() << toString(std::move(Failed)) << '\n';
    if (!Made[Module])
      return errorAt({Step.File}, "it imports the module " + Module +
                                      ", which could not be compiled");
    Spelled.push_back("-fmodule-file=" + Module + "=" + Made[Module]->path());
  }
  return Spelled;
}

} // namespace matlens
