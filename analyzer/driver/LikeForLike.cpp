#include "analyzer/driver/LikeForLike.h"

#include "analyzer/input/clang/Language.h"
#include "analyzer/support/Symbols.h"
#include "lowering/units/amx/Amx.h"

#include "llvm/TargetParser/X86TargetParser.h"

using namespace llvm;

namespace matlens {

static bool hasAmx(StringRef Cpu) {
  SmallVector<StringRef> Features;
  if (X86::parseArchX86(Cpu) != X86::CK_None)
    X86::getFeaturesForCPU(Cpu, Features);
  return is_contained(Features, "amx-tile");
}

void recountBesideAmx(report::Report &R, Project Whole, Request Asked,
                      const report::Settings &MadeWith) {
  if (!Asked.Input.Cpu.empty() ||
      !is_contained(Asked.Targets, nameOf(Target::Amx)) ||
      (Whole.BuildDirectory.empty() &&
       any_of(Whole.Inputs, [](const std::string &Input) {
         return languageOf(Input).Is == Language::Other;
       })))
    return;
  std::map<report::FunctionKey, report::Function *> Unlike;
  std::set<std::string> Files;
  Asked.Functions.clear();
  for (report::Function &F : R.Functions)
    if (F.usesAmx() && none_of(F.Lowerings, [](const report::Lowering &L) {
          return hasAmx(L.Cpu);
        })) {
      Unlike[F.key()] = &F;
      Files.insert(F.File);
      Asked.Functions.push_back(globFor(F.Symbol));
    }
  if (Unlike.empty())
    return;
  if (all_of(Files, [&](auto &File) { return is_contained(R.Inputs, File); })) {
    Whole.Inputs.clear();
    for (const std::string &File : Files)
      Whole.Inputs.push_back(std::filesystem::path(Asked.Root) / File);
  }
  Asked.Input.Cpu = AmxReferenceCpu;
  // The files have had their say.
  std::optional<report::Report> Again = expectedToOptional(
      gather(Whole, Asked, MadeWith, [](const report::StreamedPart &) {}));
  if (!Again)
    return;
  for (report::Function &F : Again->Functions) {
    auto Old = Unlike.find(F.key());
    if (Old == Unlike.end() || !F.usesAmx())
      continue;
    std::vector<report::Lowering> &Lowerings = Old->second->Lowerings;
    erase_if(Lowerings, [](const report::Lowering &L) { return !L.IsAsBuilt; });
    for (report::Lowering &L : F.Lowerings)
      Lowerings.emplace_back(std::move(L)).IsAsBuilt = false;
  }
}

} // namespace matlens
