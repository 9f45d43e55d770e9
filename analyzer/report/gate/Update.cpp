#include "analyzer/report/gate/Update.h"

#include <set>

namespace fs = std::filesystem;

namespace matlens::report {

Baseline
takeUnseen(Baseline &Old, const Report &New, const fs::path &Root,
           const std::function<FileKind(const std::string &)> &KindOf,
           const std::function<bool(const std::string &)> &IsSelected) {
  auto IsHeader = [&](const std::string &File) {
    return Old.Inputs.empty() ? KindOf(File) == FileKind::Other
                              : !std::ranges::count(Old.Inputs, File);
  };
  std::set<std::string> Read(New.Inputs.begin(), New.Inputs.end());
  std::set<std::pair<std::string, std::string>> Replaced;
  for (const Function &F : New.Functions) {
    Replaced.emplace(F.Symbol, F.File);
    // A remark file does not name the source among its inputs.
    if (KindOf(F.File) == FileKind::Source)
      Read.insert(F.File);
  }
  auto IsUnread = [&](const std::string &File) {
    std::error_code Ignored;
    return !Read.contains(File) && fs::exists(Root / File, Ignored);
  };

  std::set<std::string> Inputs(Old.Inputs.begin(), Old.Inputs.end());
  std::set<std::string> Headers;
  for (const Summary &S : Old.Functions)
    if (!Inputs.contains(S.File) && !Headers.contains(S.File))
      (IsHeader(S.File) ? Headers : Inputs).insert(S.File);
  Baseline Kept;
  std::ranges::copy_if(Inputs, std::back_inserter(Kept.Inputs), IsUnread);

  std::erase_if(Old.Functions, [&](const Summary &S) {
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

} // namespace matlens::report
