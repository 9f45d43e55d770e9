// Runs the back end, and keeps what it emits block by block.

#pragma once

#include "llvm/ADT/MapVector.h"
#include "llvm/MC/MCInst.h"
#include "llvm/Support/Error.h"

#include <vector>

namespace llvm {
class BasicBlock;
class Function;
class Module;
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

struct MachineBody {
  /// By the back end's numbers, so some may be empty.
  std::vector<MachineBlock> Blocks;
  unsigned Entry = 0;
  uint64_t StackBytes = 0;
};

struct MachineCode {
  /// Of each function in the module.
  llvm::MapVector<const llvm::Function *, MachineBody> Bodies;
  /// An object file of the whole module.
  std::string Object;

  llvm::Expected<uint64_t> sizeOf(const llvm::Function &F) const;
};

/// Back ends may end the process, so call this in a child.
llvm::Expected<MachineCode> generateCode(llvm::Module &M,
                                         llvm::TargetMachine &Machine);

} // namespace matlens
