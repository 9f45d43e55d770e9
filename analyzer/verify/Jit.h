// Compiles a module for this machine and loads it into this process.

#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/CodeGen.h"
#include "llvm/Support/Error.h"

namespace llvm {
class IRBuilderBase;
class Module;
class Type;
class Value;
} // namespace llvm

namespace matlens::run {

/// Drops the CPU that the module asks for, but not its tuning, in favour of the
/// host's. A module without a triple counts as the host's; another architecture
/// is an error.
llvm::Error retargetToHost(llvm::Module &M);

/// The function attributes that say for which CPU it is compiled.
inline constexpr std::array CpuAttributes = {"target-cpu", "target-features",
                                             "min-legal-vector-width",
                                             "prefer-vector-width"};

/// Has retargetToHost() leave the module its CPUs, if the host can run them.
void keepCpusIfRunnable(llvm::Module &M);

/// A compiled `void ()`, which stays loaded until the process ends.
struct EntryPoint {
  void (*Code)();

  /// UBSan would look for a signature before the code, where no page may be.
  LLVM_NO_SANITIZE("function") void operator()() const { Code(); }
};

/// Back ends may end the process, so call this in a child. Compiling takes
/// longer than running, and mostly it is the IR that is on trial.
llvm::Expected<EntryPoint>
compileForHost(llvm::Module &M, llvm::StringRef Symbol,
               llvm::CodeGenOptLevel Level = llvm::CodeGenOptLevel::None);

/// Loads code that is compiled already.
llvm::Expected<EntryPoint> loadObject(llvm::StringRef Object,
                                      llvm::StringRef Symbol);

/// The address of an object of this process, as a constant.
llvm::Value *hostAddress(llvm::IRBuilderBase &B, const void *Object);

/// Emits a call to a function of this process.
llvm::Value *callHost(llvm::IRBuilderBase &B, llvm::Type *Result, void *Callee,
                      llvm::ArrayRef<llvm::Value *> Arguments);

} // namespace matlens::run
