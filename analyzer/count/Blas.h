// The work of BLAS and LAPACK routines, by their documented meaning. Each
// operand is read once, and the flops are the textbook's.

#pragma once

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/StringRef.h"

#include <optional>

namespace matlens {

struct BlasWork {
  uint64_t Flops = 0, BytesRead = 0, BytesWritten = 0;
};

struct BlasRoutine;

/// A routine for one type, under one of its spellings.
struct BlasCall {
  const BlasRoutine *Routine = nullptr;
  /// Of a real number.
  unsigned RealBytes = 0;
  bool IsComplex = false;
  /// Fortran's convention.
  bool ByReference = false;
  unsigned IntegerBits = 32;
  /// 1 where the layout comes first.
  unsigned FirstArgument = 0;

  /// \p Argument gives the value of an integer or a character of so many bits.
  BlasWork work(llvm::function_ref<uint64_t(unsigned Number, unsigned Bits)>
                    Argument) const;
};

/// Knows `cblas_dgemm`, `dgemm_`, `dgemm_64_` and `LAPACKE_dgetrf`.
std::optional<BlasCall> findBlasCall(llvm::StringRef Symbol);

} // namespace matlens
