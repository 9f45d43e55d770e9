// LLVM's integer operations on what the walk knows. A result keeps its slopes
// where it is linear in the loop counters, or is so for a while; the horizon
// then learns for how long.

#pragma once

#include "analyzer/count/walk/Horizon.h"

#include "llvm/IR/InstrTypes.h"

namespace matlens::walk {

/// Every object is taken to start at a multiple of this.
inline constexpr int64_t ObjectAlignment = 64;

class Arithmetic {
public:
  explicit Arithmetic(Horizon &Ahead) : Ahead(Ahead) {}

  Scalar binary(unsigned Opcode, const Scalar &A, const Scalar &B,
                unsigned Bits);
  Scalar truncate(Scalar A, unsigned Bits);
  Scalar zeroExtend(Scalar A, unsigned FromBits);

  struct Comparison {
    Scalar Holds;
    /// It comes out the same while this is 0 or more. The caller requires that.
    Scalar Margin;
  };
  /// Both are known, and in one object or in none.
  Comparison compare(llvm::CmpInst::Predicate Test, const Scalar &A,
                     const Scalar &B);
  /// \p A if the test holds, else \p B.
  Scalar extreme(llvm::CmpInst::Predicate Test, const Scalar &A,
                 const Scalar &B);

  /// The object whose alignment the last results rest on, and how much of it.
  struct Alignment {
    ObjectId Of = 0;
    uint64_t Bytes = 0;
  };
  Alignment takeAlignment() { return std::exchange(ReliedOn, {}); }

private:
  bool staysNegative(const Scalar &A);
  Scalar addressOf(Scalar A, uint64_t Bytes = ObjectAlignment);
  Scalar multiply(const Scalar &A, const Scalar &B);
  Scalar mask(const Scalar &A, int64_t Mask);
  Scalar divide(const Scalar &A, int64_t Divisor, bool WantsRest);
  std::optional<Scalar> withFixed(unsigned Opcode, const Scalar &A, int64_t B,
                                  unsigned Bits);

  Horizon &Ahead;
  Alignment ReliedOn;
};

} // namespace matlens::walk
