// All that decides a file's results, other than what the compilation reads.

#pragma once

#include "analyzer/driver/Dependencies.h"
#include "analyzer/driver/Request.h"
#include "analyzer/input/builds/Units.h"

namespace matlens {

/// False where the work does more than give a report, or asks a device.
bool mayBeCached(const Request &Asked, const report::Settings &MadeWith);

struct CacheKeys {
  CacheKeys(const Request &Asked, const report::Settings &MadeWith,
            FileStates &Files);

  /// Of what decides the unit's bundle.
  std::string forCompiling(const TranslationUnit &U) const;

  /// Of what decides the bundles of all units, and of what decides how they are
  /// counted.
  std::string Compiling, Counting;
};

} // namespace matlens
