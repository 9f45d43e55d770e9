// Clang's own optimizer and code generator, run from its library under the
// user's flags. The engine's point is where the plugin would run:
//
//   front end | inlining, simplification | engine | vectorizer, ... | machine
//   code
//             \------- simplify ---------/        \--- optimize ----/
//             \--------------------------- compile ---------------------------/

#pragma once

#include "analyzer/input/clang/Invocation.h"

#include "llvm/IR/PassManager.h"

namespace llvm {
class TargetMachine;
} // namespace llvm

namespace matlens {

/// What the plugin does ahead of the engine's point depends on its options.
enum class Plugin { Absent, Loaded, LoadedWithLoops };

enum class MachineCodeKind { Assembly, Object };

/// Some options of LLVM are global and its errors end the process, so use this
/// in a child.
class BackEnd {
public:
  /// Gives LLVM the options of `-mllvm`.
  static llvm::Expected<BackEnd> start(const Invocation &Meaning);

  /// Gives \p Machine the level of optimization. The CPU of IR is in no flag,
  /// so that is taken from \p Machine.
  void shareSettings(llvm::TargetMachine &Machine, bool IsSource);
  /// Whether the pipeline has LLVM's matrix pass, and the clean-up after it.
  static void scheduleMatrixPass(bool Scheduled);
  /// Whether the flags name a layout of matrices.
  bool namesLayout() const;

  /// Takes what the front end wrote to the engine's point. \p IsSteered is set
  /// if the plugin may have made a difference on the way.
  llvm::Expected<std::unique_ptr<llvm::Module>>
  simplify(std::unique_ptr<llvm::Module> M, Plugin With, bool &IsSteered) const;

  /// Under the flags that use a profile, gives the front end's module its
  /// weights. True if the front end has done that itself.
  llvm::Expected<bool> applyProfile(llvm::Module &M) const;

  /// Goes on from the engine's point. The result can run in this process: it is
  /// left without what needs a library of its own, such as a sanitizer's. Code
  /// that is only counted may call a library of vector mathematics.
  llvm::Error optimize(llvm::Module &M, bool WillRun = true) const;

  using Engine = llvm::function_ref<llvm::Error(llvm::Module &,
                                                llvm::ModuleAnalysisManager &)>;
  /// Without \p With, \p M is at the engine's point already. \p AtEnd gets the
  /// optimized module.
  llvm::Expected<std::string> compile(llvm::Module &M,
                                      std::optional<Plugin> With, Engine Lower,
                                      MachineCodeKind Kind,
                                      Engine AtEnd = {}) const;

private:
  std::shared_ptr<clang::CompilerInvocation> Flags;
};

} // namespace matlens
