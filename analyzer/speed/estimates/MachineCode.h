// Runs the back end, and keeps what it emits for one function block by block.

#pragma once

#include "llvm/MC/MCInst.h"
#include "llvm/Support/Error.h"

#include <vector>

namespace llvm {
class BasicBlock;
class Function;
class TargetMachine;
} // namespace llvm

namespace matlens {

struct MachineBlock {
  /// Null if the back end made the block. It may be gone: compare it only.
  const llvm::BasicBlock *Source = nullptr;
  std::vector<llvm::MCInst> Instructions;
  llvm::SmallVector<unsigned, 2> Successors, Predecessors;
  unsigned Spills = 0;
  unsigned LibraryCalls = 0;
};

struct MachineCode {
  /// By the back end's numbers, so some may be empty.
  std::vector<MachineBlock> Blocks;
  unsigned Entry = 0;
  uint64_t CodeBytes = 0;
  uint64_t StackBytes = 0;
  /// An object file of the whole module.
  std::string Object;
};

/// Back ends may end the process, so call this in a child.
llvm::Expected<MachineCode> generateCode(llvm::Function &F,
                                         llvm::TargetMachine &Machine);

} // namespace matlens
