#include "analyzer/driver/ProjectCode.h"

#include "analyzer/input/builds/Units.h"
#include "lowering/support/Place.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace matlens {

Error ProjectCode::add(const TranslationUnit &U, StringRef Bytes) {
  if (!Store ||
      std::fwrite(Bytes.data(), 1, Bytes.size(), Store.get()) != Bytes.size() ||
      std::fflush(Store.get()) != 0)
    return errorAt({U.Path}, "cannot keep its bitcode in a temporary file: " +
                                 errnoAsErrorCode().message());
  Units[&U] = {std::exchange(End, End + Bytes.size()), Bytes.size()};
  Bundle Parts = readBundle(Bytes);
  for (StringRef Symbol : split(Parts.lookup(part::Defines), '\0'))
    Definers[Symbol].push_back(&U);
  Needed.insert_range(split(Parts.lookup(part::Needs), '\0'));
  return Error::success();
}

std::vector<StringRef> ProjectCode::missingCallees() const {
  std::vector<StringRef> Missing;
  copy_if(Needed.keys(), std::back_inserter(Missing), [&](StringRef Symbol) {
    return !Symbol.empty() && !Definers.contains(Symbol);
  });
  return Missing;
}

const Bundle &ProjectCode::bundleOf(const TranslationUnit &U) {
  Stored &Own = Units[&U];
  if (Own.Bytes || Own.Size == 0)
    return Own.Parts;
  if (auto Read = MemoryBuffer::getOpenFileSlice(fileno(Store.get()), U.Path,
                                                 Own.Size, Own.Offset)) {
    Own.Bytes = std::move(*Read);
    Own.Parts = readBundle(Own.Bytes->getBuffer());
  }
  return Own.Parts;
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
    StringRef Bitcode = bundleOf(*Definer).lookup(Part);
    auto [Entry, IsNew] = Units[Definer].Modules.try_emplace(Part);
    if (IsNew && !Bitcode.empty())
      Entry->second = openBitcode(Bitcode, Definer->Path, Context);
    return Entry->second ? findDefinition(*Entry->second, Symbol) : nullptr;
  };
}

} // namespace matlens
