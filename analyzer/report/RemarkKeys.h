// The names in a remark record that its writer and its reader share.

#pragma once

#include "analyzer/report/Counts.h"

#include <cctype>
#include <string>
#include <string_view>

namespace matlens {

inline constexpr const char *RemarkPassName = "lower-matrix-intrinsics";
inline constexpr const char *LoweredRemarkName = "matrix-lowered";
/// Only the first record of a function has it, with the rest of its totals.
inline constexpr const char *FunctionLineKey = "FunctionLine";

/// "Function" gives FunctionLoads, FunctionBytesLoaded and so on.
inline std::string remarkKey(std::string Key, const report::Metric &M) {
  bool StartsWord = true;
  for (char Letter : std::string_view(M.Name)) {
    if (Letter != '_')
      Key += StartsWord ? char(std::toupper(Letter)) : Letter;
    StartsWord = Letter == '_';
  }
  return Key;
}

} // namespace matlens
