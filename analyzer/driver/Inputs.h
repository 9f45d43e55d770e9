// One file at the engine's point. Clang gets there by another way without the
// plugin than with it, so `stock` has a module of its own.

#pragma once

#include "analyzer/driver/Request.h"

namespace matlens {

/// readInput(). \p Asked gains the options that the file's flags give to the
/// plugin, except those that it has itself, the target and `loops`.
llvm::Expected<Input> readForRequest(const llvm::MemoryBuffer &File,
                                     Request &Asked,
                                     llvm::LLVMContext &Context);

class Inputs {
public:
  /// Simplifies \p Read for each target that is asked for.
  static llvm::Expected<Inputs> prepare(Input Read, const Request &Asked);

  Input &of(std::string_view TargetName) {
    return TargetName == StockTarget ? ForStock : ForEngine;
  }

private:
  Input ForEngine, ForStock;
};

} // namespace matlens
