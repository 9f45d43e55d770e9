// Turns instructions into the steps of a Program, and values into its slots.

#pragma once

#include "analyzer/count/walk/Program.h"

namespace llvm {
class IntrinsicInst;
} // namespace llvm

namespace matlens::walk {

class Translator {
public:
  explicit Translator(Program &Out);

  /// Makes sure that the value is computed, and all that it comes from.
  void need(const llvm::Value *V);
  /// The same for what the instruction does to memory or to other functions.
  void needEffectsOf(const llvm::Instruction &I);
  /// In the order in which they came up.
  llvm::ArrayRef<const llvm::Instruction *> needed() const { return Needed; }
  bool isNeeded(const llvm::Value *V) const { return Slots.contains(V); }

  /// The first of its slots.
  Slot slotOf(const llvm::Value *V) const { return Slots.lookup(V); }
  void markExitTest(const llvm::Value *Condition, Step::ExitTest Kind);

  /// Comes after all needs.
  void translate(const llvm::Instruction &I, std::vector<Step> &Into);

private:
  Slot newSlots(const llvm::Type *Ty);
  Slot number(int64_t Value);
  Step &add(Step S);
  /// One step for each lane of the result.
  void addForLanes(const llvm::Instruction &I, Step S,
                   llvm::ArrayRef<const llvm::Value *> Operands);
  void addValue(const llvm::Instruction &I);
  bool addLaneMove(const llvm::Instruction &I);
  void addAddress(const llvm::Instruction &I);
  bool addReduction(const llvm::Instruction &I);
  bool addIntrinsic(const llvm::IntrinsicInst &Call);
  void addAccess(const llvm::Instruction &I);
  void addCall(const llvm::CallBase &Call);

  Program &Out;
  const llvm::DataLayout &DL;
  llvm::DenseMap<const llvm::Value *, Slot> Slots;
  std::vector<const llvm::Instruction *> Needed;
  llvm::DenseMap<const llvm::Value *, Step::ExitTest> ExitTests;
  std::vector<Step> *Steps = nullptr;
  const llvm::Instruction *Current = nullptr;
};

} // namespace matlens::walk
