// Runs a kernel as one subgroup on this CPU. Each lane runs until it reaches a
// barrier or a matrix instruction, and none goes on until all have arrived.

#pragma once

#include "analyzer/verify/Jit.h"
#include "analyzer/verify/Watch.h"
#include "analyzer/verify/subgroup/Cooperative.h"
#include "analyzer/verify/subgroup/Multiply.h"
#include "analyzer/verify/subgroup/Races.h"
#include "lowering/support/Launch.h"

namespace llvm {
class Function;
class Instruction;
} // namespace llvm

namespace matlens::run {

class Subgroup {
public:
  /// The kernel's faults go to W when it runs.
  static llvm::Expected<std::unique_ptr<Subgroup>>
  compile(const llvm::Module &Kernel, const Launch &How, Watcher &W);

  /// One word for each argument; a scalar lies in the low end.
  void run(llvm::ArrayRef<uint64_t> Words);

private:
  /// A place where all lanes meet.
  struct Meeting {
    std::optional<SubgroupMultiply> Multiply;
    std::optional<CooperativeOp> Cooperative;
    bool OrdersMemory = false;
    /// Why it is illegal, if it is.
    std::string Fault;
  };

  Subgroup(const Launch &How, Watcher &W);
  llvm::Error rewrite(llvm::Function &Kernel);
  llvm::Instruction *addMeeting(llvm::CallInst &Call, llvm::Value *Own);
  llvm::Instruction *addCooperative(llvm::CallInst &Call, CooperativeOp Op,
                                    llvm::Value *Own);
  void runCooperative(CooperativeOp &Op);
  std::string describe(uint32_t Position) const;
  void noteAccess(Span Bytes, bool Writes);

  Watcher &W;
  EntryPoint Code{};
  std::vector<Meeting> Meetings;
  RaceDetector Races;

  // The compiled code has the addresses of these.
  std::vector<uint64_t> Arguments;
  std::vector<LaneOperands> Operands;
  std::vector<std::vector<uint32_t>> Frames;
  struct {
    uint32_t Id;
    uint32_t *Frame;
    LaneOperands *Operands;
  } Running{};
};

} // namespace matlens::run
