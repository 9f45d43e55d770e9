// LLVM's -O2 pipeline, in the two halves that the engine runs between.

#pragma once

#include "llvm/IR/PassManager.h"
#include "llvm/Support/CodeGen.h"
#include "llvm/Support/Error.h"

namespace llvm {
class TargetMachine;
} // namespace llvm

namespace matlens {

class Pipeline {
public:
  explicit Pipeline(llvm::TargetMachine *Machine);
  ~Pipeline();

  llvm::FunctionAnalysisManager &analyses();

  void removeUnused(llvm::Module &M);
  /// Inlining and simplification: what comes before the plugin.
  void simplify(llvm::Module &M, bool KeepNests);
  /// The part of that which looks at one function alone.
  void simplify(llvm::Function &F, bool KeepNests);
  /// What comes after the plugin.
  void optimize(llvm::Module &M);
  /// That, and the back end.
  llvm::Error compile(llvm::Module &M, llvm::CodeGenFileType Kind,
                      llvm::raw_pwrite_stream &OS);

private:
  struct State;
  std::unique_ptr<State> Own;
};

} // namespace matlens
