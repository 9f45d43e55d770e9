// Finds two lanes that access one byte, one of them writing, with no barrier in
// between. That is a data race whichever lane comes first, so no luck in the
// order of lanes can hide a missing barrier.

#pragma once

#include "analyzer/run/Memory.h"

#include "llvm/ADT/DenseMap.h"

namespace matlens::run {

class RaceDetector {
public:
  struct Race {
    uint64_t Address;
    unsigned OtherLane;
    bool OtherWrote;
  };

  /// Orders all accesses so far before all that follow.
  void barrier() { ++Stage; }
  /// Lane must be below 32.
  std::optional<Race> access(unsigned Lane, Span Bytes, bool Writes);

private:
  /// The lanes that have accessed a byte in one stage, a bit each.
  struct Mark {
    uint64_t Stage = 0;
    uint32_t Readers = 0, Writers = 0;
  };
  static constexpr uint64_t PageBytes = 1024;

  uint64_t Stage = 1;
  llvm::DenseMap<uint64_t, std::vector<Mark>> Pages;
};

} // namespace matlens::run
