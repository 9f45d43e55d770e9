#include "analyzer/verify/subgroup/Races.h"

namespace matlens::run {

std::optional<RaceDetector::Race>
RaceDetector::access(unsigned Lane, Span Bytes, bool Writes) {
  auto IsOther = [&](uint16_t Who) { return Who != Nobody && Who != Lane; };
  std::vector<Mark> *Page = nullptr;
  for (uint64_t Address = Bytes.Begin; Address < Bytes.End; ++Address) {
    if (!Page || Address % PageBytes == 0)
      Page = &Pages.try_emplace(Address / PageBytes, PageBytes).first->second;
    Mark &M = (*Page)[Address % PageBytes];
    if (M.Stage != Stage)
      M = {Stage};
    if (IsOther(M.Writer))
      return Race{Address, M.Writer, true};
    if (const uint16_t *Reader = llvm::find_if(M.Readers, IsOther);
        Writes && Reader != M.Readers.end())
      return Race{Address, *Reader, false};
    if (Writes)
      M.Writer = Lane;
    else if (M.Readers[0] != Lane)
      M.Readers = {uint16_t(Lane), M.Readers[0]};
  }
  return std::nullopt;
}

} // namespace matlens::run
