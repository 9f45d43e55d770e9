// The run-time half of the literal reading. Compiled code does the arithmetic
// and follows the control flow; it calls here after each instruction, to move
// lanes, to access memory and to work out the slack of what it computed.

#pragma once

#include "analyzer/verify/Action.h"
#include "analyzer/verify/Inputs.h"
#include "analyzer/verify/Rounding.h"

namespace llvm {
class CallInst;
} // namespace llvm

namespace matlens::run {

class Interpreter {
public:
  Interpreter(const llvm::Module &Program, Memory &Mem, Inputs &In,
              Layout Order, Freedom Given);

  /// Where a value lives, for good. A function holds the value that it returns.
  llvm::MutableArrayRef<BoundedValue> lanes(const llvm::Value *V);
  ProductLayout productOf(const llvm::CallInst &Multiply) const;

  /// A case that goes past \p Limit is given up.
  void beginCase(uint64_t Limit);
  /// About the number of scalar operations in this case so far.
  uint64_t work() const { return Work; }
  /// Why the original has no defined behaviour on this case, or nothing.
  llvm::StringRef endCase();
  /// Whether that is only because the case is too large for this reading.
  bool gaveUp() const { return GaveUp; }

  void step(const llvm::Instruction &I, Action What);
  /// Takes the result of a call that has returned.
  void resume(const llvm::CallInst &Call);
  /// The number of the successor to go to, or -1 to leave the function.
  int branch(const llvm::Instruction &Terminator);

private:
  struct Footprint {
    Span Bytes;
    bool Writes = false;
  };

  void stop(const char *Reason);
  void giveUp(const char *Reason);
  uint64_t number(const llvm::Value *V);
  Strides stridesOf(unsigned Rows, unsigned Columns) const;

  void compute(const Operation &Op);
  void multiply(const Operation &Op);
  void move(const Operation &Op);
  void enter(const Operation &Op);

  // In Access.cpp.
  void access(const Operation &Op);
  void allocate(const Operation &Op);
  void accessPlain(const llvm::Instruction &I,
                   llvm::MutableArrayRef<BoundedValue> Lanes);
  void accessStrided(const llvm::CallInst &Call, unsigned PointerOperand,
                     llvm::MutableArrayRef<BoundedValue> Lanes);
  void accessMasked(const Operation &Op, const MaskedAccess &Where);
  void accessBlock(const llvm::CallInst &Call);
  uint64_t address(const llvm::Value *Pointer, llvm::Align Needed);
  llvm::MutableArrayRef<Cell> touch(const llvm::Instruction &I, Span Bytes,
                                    llvm::Type *Element, bool Writes);
  void transfer(const llvm::Instruction &I, uint64_t Address,
                llvm::Type *Element, llvm::MutableArrayRef<BoundedValue> Lanes,
                bool Writes);
  void fill(const llvm::Instruction &I, llvm::MutableArrayRef<Cell> Cells,
            uint64_t Address, llvm::Type *Element, size_t Count);
  bool breaksAliasMetadata() const;

  const llvm::DataLayout &DL;
  Memory &Mem;
  Inputs &In;
  Layout Order;
  Freedom Given;
  /// The scalar operations of sums of products that a matrix unit may take.
  llvm::DenseSet<const llvm::Instruction *> UnitSteps;
  llvm::DenseMap<const llvm::Value *, std::vector<BoundedValue>> Values;

  /// Once this is set, steps do nothing and every branch leaves.
  llvm::StringRef Undefined;
  bool GaveUp = false;
  uint64_t Work = 0, MaxWork = 0;
  llvm::DenseMap<const llvm::Value *, Buffer *> Allocas;
  /// By address, the stored lanes that have a Mass, for which cells have no
  /// room.
  llvm::DenseMap<uint64_t, BoundedValue> StoredSums;
  /// In buffers with overlapping pointers, of accesses with alias metadata.
  llvm::DenseMap<const llvm::Instruction *, Footprint> Footprints;
};

} // namespace matlens::run
