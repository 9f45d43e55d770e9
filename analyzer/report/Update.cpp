#include "analyzer/report/Update.h"

#include "analyzer/input/clang/Language.h"

#include <set>

using namespace llvm;
namespace fs = std::filesystem;

namespace matlens {

Baseline takeUnseen(Baseline &Old, const report::Report &New,
                    const fs::path &Root,
                    function_ref<bool(StringRef)> IsSelected) {
  auto IsHeader = [&](const std::string &File) {
    Language::Family Own = languageOf(File).Is;
    return Old.Inputs.empty() ? Own != Language::Source && Own != Language::Ir
                              : !is_contained(Old.Inputs, File);
  };
  std::set<std::string> Read(New.Inputs.begin(), New.Inputs.end());
  std::set<std::pair<std::string, std::string>> Replaced;
  for (const report::Function &F : New.Functions) {
    Replaced.emplace(F.Symbol, F.File);
    // A remark file does not name the source among its inputs.
    if (languageOf(F.File).Is == Language::Source)
      Read.insert(F.File);
  }
  auto IsUnread = [&](const std::string &File) {
    std::error_code Ignored;
    return !Read.contains(File) && fs::exists(Root / File, Ignored);
  };

  std::set<std::string> Inputs(Old.Inputs.begin(), Old.Inputs.end());
  std::set<std::string> Headers;
  for (const report::Summary &S : Old.Functions)
    if (!Inputs.contains(S.File) && !Headers.contains(S.File))
      (IsHeader(S.File) ? Headers : Inputs).insert(S.File);
  Baseline Kept;
  copy_if(Inputs, std::back_inserter(Kept.Inputs), IsUnread);

  erase_if(Old.Functions, [&](const report::Summary &S) {
    // Only a run over all inputs shows that none uses a header's function.
    bool IsUnseen = IsUnread(S.File) &&
                    !Replaced.contains({S.Symbol, S.File}) &&
                    (!Headers.contains(S.File) || !Kept.Inputs.empty());
    if (IsUnseen || !IsSelected(S.Symbol))
      Kept.Functions.push_back(S);
    return IsUnseen || !IsSelected(S.Symbol);
  });
  return Kept;
}

} // namespace matlens
