// Moves the memory of a case into one block for a device, and back.
//
//     argument words | margin, buffer, margin | margin, buffer, margin | ...
//
// Pointers that overlap lie in one buffer, so they still do. Every address
// keeps its remainder by BlockAlignment.

#pragma once

#include "analyzer/verify/Arguments.h"

namespace matlens::run {

class DeviceBlock {
public:
  /// The memory must be installed.
  DeviceBlock(Memory &Mem, llvm::ArrayRef<ArgumentWord> Arguments);

  /// Takes the block as the device has left it. If a margin has changed, the
  /// result says where.
  std::optional<std::string> copyBack(llvm::StringRef After);

  std::string Bytes;
  /// Where the block holds a pointer before the run, and after it.
  std::vector<uint64_t> PointersIn, PointersOut;

private:
  struct Segment {
    /// With the margins.
    Span Addresses;
    uint64_t Offset;
  };

  uint64_t offsetOf(uint64_t Address) const;
  void placePointer(uint64_t Place, uint64_t Address);
  void notePointers(Buffer &B);

  Memory &Mem;
  /// One for each buffer.
  std::vector<Segment> Segments;
  /// For each of PointersOut, what turns its offset back into an address.
  std::vector<uint64_t> Distances;
};

} // namespace matlens::run
