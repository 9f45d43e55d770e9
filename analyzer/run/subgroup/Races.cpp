#include "analyzer/run/subgroup/Races.h"

namespace matlens::run {

std::optional<RaceDetector::Race>
RaceDetector::access(unsigned Lane, Span Bytes, bool Writes) {
  uint32_t Own = 1U << Lane;
  std::vector<Mark> *Page = nullptr;
  for (uint64_t Address = Bytes.Begin; Address < Bytes.End; ++Address) {
    if (!Page || Address % PageBytes == 0)
      Page = &Pages.try_emplace(Address / PageBytes, PageBytes).first->second;
    Mark &M = (*Page)[Address % PageBytes];
    if (M.Stage != Stage)
      M = {Stage};
    if (uint32_t Others = M.Writers & ~Own)
      return Race{Address, unsigned(std::countr_zero(Others)), true};
    if (uint32_t Others = M.Readers & ~Own; Others && Writes)
      return Race{Address, unsigned(std::countr_zero(Others)), false};
    (Writes ? M.Writers : M.Readers) |= Own;
  }
  return std::nullopt;
}

} // namespace matlens::run
