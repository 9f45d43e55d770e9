#include "analyzer/driver/ProjectCode.h"

#include "analyzer/input/builds/Units.h"
#include "lowering/support/Place.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace matlens {

static SmallVector<StringRef> namesIn(StringRef List) {
  SmallVector<StringRef> Names;
  List.split(Names, '\0', /*MaxSplit=*/-1, /*KeepEmpty=*/false);
  return Names;
}

void ProjectCode::declare(const TranslationUnit &U, const std::string &Key,
                          const Bundle &Symbols) {
  Units[&U] = {Key, Symbols.lookup(part::Needs).str(),
               Symbols.lookup(part::Expects).str()};
  for (StringRef Symbol : namesIn(Symbols.lookup(part::Defines)))
    if (auto &All = Definers[Symbol]; !is_contained(All, &U))
      All.push_back(&U);
}

Error ProjectCode::keep(const TranslationUnit &U, StringRef Bytes) {
  if (!Store ||
      std::fwrite(Bytes.data(), 1, Bytes.size(), Store.get()) != Bytes.size() ||
      std::fflush(Store.get()) != 0)
    return errorAt({U.Path}, "cannot keep its bitcode in a temporary file: " +
                                 errnoAsErrorCode().message());
  Units[&U].Offset = std::exchange(End, End + Bytes.size());
  Units[&U].Size = Bytes.size();
  return Error::success();
}

void ProjectCode::lend(const TranslationUnit &U, StringRef Bytes) {
  Units[&U].Loaded = {MemoryBuffer::getMemBuffer(Bytes, "", false),
                      readBundle(Bytes)};
}

std::vector<StringRef> ProjectCode::missingCallees() const {
  std::vector<StringRef> Missing;
  for (const Stored &Own : make_second_range(Units))
    copy_if(namesIn(Own.Expects), std::back_inserter(Missing),
            [&](StringRef Symbol) { return !Definers.contains(Symbol); });
  return Missing;
}

bool ProjectCode::hasCalleesOf(const TranslationUnit &U) const {
  return all_of(namesIn(Units.at(&U).Expects),
                [&](StringRef Symbol) { return Definers.contains(Symbol); });
}

std::vector<const TranslationUnit *>
ProjectCode::reachOf(const TranslationUnit &U) const {
  SetVector<const TranslationUnit *> Reached;
  Reached.insert(&U);
  StringSet<> Seen;
  for (size_t Next = 0; Next < Reached.size(); ++Next)
    for (StringRef Symbol : namesIn(Units.at(Reached[Next]).Needs))
      if (const TranslationUnit *Definer =
              Seen.insert(Symbol).second ? definerOf(Symbol, U) : nullptr)
        Reached.insert(Definer);
  return {Reached.begin(), Reached.end()};
}

const Bundle &ProjectCode::bundleOf(const TranslationUnit &U) {
  Stored &Own = Units[&U];
  Cache::Entry &Loaded = Own.Loaded;
  if (Loaded.Bytes)
    return Loaded.Parts;
  if (Own.Size == 0) {
    Loaded = Kept.load(Own.Key).value_or(Cache::Entry());
  } else if (auto Read = MemoryBuffer::getOpenFileSlice(
                 fileno(Store.get()), U.Path, Own.Size, Own.Offset)) {
    Loaded.Bytes = std::move(*Read);
    Loaded.Parts = readBundle(Loaded.Bytes->getBuffer());
  }
  return Loaded.Parts;
}

/// A build does not say what it links. Of several definitions, the one whose
/// file and output lie nearest counts; of equally near files, none does.
const TranslationUnit *
ProjectCode::definerOf(StringRef Symbol, const TranslationUnit &From) const {
  auto Shared = [](const std::filesystem::path &A,
                   const std::filesystem::path &B) {
    return std::distance(A.begin(), std::ranges::mismatch(A, B).in1);
  };
  auto Nearness = [&](const TranslationUnit *U) {
    return std::tuple(Shared(U->Output, From.Output),
                      Shared(U->Path, From.Path), U->Flags == From.Flags);
  };
  auto Found = Definers.find(Symbol);
  if (Found == Definers.end())
    return nullptr;
  if (Found->second.size() == 1)
    return Found->second[0];
  // Files finish in any order, which must not decide.
  const TranslationUnit *Nearest = *std::ranges::max_element(
      Found->second, {}, [&](const TranslationUnit *U) {
        return std::pair(Nearness(U), std::tie(U->Output, U->Flags));
      });
  bool IsAmbiguous = any_of(Found->second, [&](const TranslationUnit *U) {
    return U->Path != Nearest->Path && Nearness(U) == Nearness(Nearest);
  });
  return IsAmbiguous ? nullptr : Nearest;
}

Linker ProjectCode::linkerFor(const TranslationUnit &From) {
  return [this, &From](StringRef Part, StringRef Symbol) -> const Function * {
    const TranslationUnit *Definer = definerOf(Symbol, From);
    if (!Definer)
      return nullptr;
    const Bundle &Parts = bundleOf(*Definer);
    if (Part == StringRef(AsBuiltTarget))
      Part = Parts.lookup(Part);
    StringRef Bitcode = Parts.lookup(Part);
    auto [Entry, IsNew] = Units[Definer].Modules.try_emplace(Part);
    if (IsNew && !Bitcode.empty())
      Entry->second = openBitcode(Bitcode, Definer->Path, Context);
    return Entry->second ? findDefinition(*Entry->second, Symbol) : nullptr;
  };
}

} // namespace matlens
