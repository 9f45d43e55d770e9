// What one execution of an instruction counts, by the rules in docs/counts.md.

#pragma once

#include "analyzer/report/Counts.h"

#include "llvm/IR/IntrinsicInst.h"

namespace matlens::property {

struct Measurement {
  report::Counts Total;
  uint64_t MatrixOps = 0, UnitMacs = 0;

  Measurement &operator+=(const Measurement &More) {
    Total += More.Total;
    MatrixOps += More.MatrixOps;
    UnitMacs += More.UnitMacs;
    return *this;
  }
};

class Rules {
public:
  /// Lanes is 0 on a CPU.
  Rules(const llvm::DataLayout &DL, unsigned VectorBits, unsigned Lanes)
      : DL(DL), VectorBits(VectorBits), Lanes(Lanes) {}

  /// In a kernel, the bytes are those of one lane.
  report::Counts costOf(const llvm::Instruction &I) const;
  /// Nothing unless I runs on a matrix unit.
  std::optional<Measurement> costOnUnit(const llvm::Instruction &I) const;
  static report::Counts costOfBlock(uint64_t Bytes, bool Loads,
                                    unsigned VectorBits);

private:
  uint64_t registers(llvm::Type *Ty) const;
  uint64_t widest(const llvm::Instruction &I) const;
  uint64_t shufflesOf(const llvm::Instruction &I) const;

  const llvm::DataLayout &DL;
  unsigned VectorBits, Lanes;
};

} // namespace matlens::property
