// The one loop that lowers the functions of a module, for a CPU.

#pragma once

#include "analyzer/count/BlockRuns.h"
#include "analyzer/report/Report.h"
#include "lowering/support/Options.h"

#include "llvm/IR/PassManager.h"
#include "llvm/Support/Error.h"

namespace matlens {

/// What gets the module next, and so how far it has to be taken.
enum class Consumer {
  Report, ///< Nothing: functions that are not counted may stay as they are.
  Interpreter, ///< All code has to run, exactly as it was counted.
  Whole,     ///< The optimizer and then the counter, which needs AMX's tiles to
             ///< keep their shapes.
  Optimizer, ///< It also gets the last steps, which are not counted. Its
             ///< caller outlines the kernels.
  Pipeline   ///< The rest of clang's own, with LLVM's matrix pass in it.
};

struct ModuleLowering {
  std::string_view TargetName;
  Options Engine;
  Consumer For;
  /// The call to count a function in; nothing to leave it uncounted.
  /// Target `stock` counts in children of its own, and not here.
  std::function<std::optional<CountedCall>(const llvm::Function &)> Counts;
  /// Gets each counted function.
  std::function<void(llvm::Function &, report::Lowering)> Take;
};

llvm::Error lowerModule(llvm::Module &M, llvm::FunctionAnalysisManager &FAM,
                        const ModuleLowering &How);

} // namespace matlens
