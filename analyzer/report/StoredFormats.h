// The JSON files that matlens writes. Each has a schema number of its own,
// which rises when an earlier matlens would misread the file. All earlier
// schemas are read.

#pragma once

#include "analyzer/support/Json.h"

namespace matlens::report {

struct StoredFormat {
  /// The value of the field "kind".
  const char *Kind;
  uint64_t Schema;

  constexpr bool reads(uint64_t Found) const {
    return Found >= 1 && Found <= Schema;
  }
  std::string whyUnread(const std::string &Found) const {
    return std::string("the ") + Kind + " has schema " + Found +
           ", and this matlens reads up to schema " + std::to_string(Schema);
  }
  /// Rejects a document of another kind with \p Otherwise.
  void require(const JsonCursor &Top, const std::string &Otherwise) const {
    if (Top.text("kind") != Kind)
      Top.reject(Otherwise);
    if (uint64_t Found = Top["schema"].count(); !reads(Found))
      Top.reject(whyUnread(std::to_string(Found)));
  }
};

inline constexpr StoredFormat ReportFormat{"report", 1};
inline constexpr StoredFormat DiffFormat{"diff", 1};
inline constexpr StoredFormat BaselineFormat{"baseline", 2};
inline constexpr StoredFormat TuningFormat{"tuning", 1};
inline constexpr StoredFormat SurveyFormat{"remarks", 1};

} // namespace matlens::report
