// Addresses for the buffers of the code that runs. Each buffer gets a wide
// range, since its size is not known beforehand. The ranges are not reserved,
// which a limit on virtual memory would refuse: they lie where Linux puts
// nothing.

#pragma once

#include <cstdint>

namespace matlens::run {

/// The start of \p Bytes unmapped addresses, which no earlier call has given.
uint64_t claimAddresses(uint64_t Bytes);

/// Makes whole pages of claimed addresses readable, writable and zero.
bool mapPages(uint64_t Begin, uint64_t Bytes);
void unmapPages(uint64_t Begin, uint64_t Bytes);

} // namespace matlens::run
