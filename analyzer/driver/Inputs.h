// One file at the engine's point. Where clang gets there by another way without
// the plugin than with it, `stock` has a module of its own.

#pragma once

#include "analyzer/driver/Bundle.h"
#include "analyzer/driver/Request.h"

namespace matlens {

/// readInput(). \p Asked gains the options that the file's flags give to the
/// plugin, except those that it has itself. It takes their target and `loops`
/// only in the place of AsBuiltTarget.
llvm::Expected<Input> readForRequest(const llvm::MemoryBuffer &File,
                                     Request &Asked,
                                     llvm::LLVMContext &Context);

class Inputs {
public:
  /// Simplifies \p Read for each target that is asked for.
  static llvm::Expected<Inputs> prepare(Input Read, const Request &Asked);
  /// \p Read is the source of \p Compiled, which has the rest.
  static llvm::Expected<Inputs> restore(Input Read, const Request &Asked,
                                        const Bundle &Compiled);

  /// The engine's module if there is one, else that of `stock`.
  Input &source() { return ForEngine.Code ? ForEngine : ForStock; }
  /// Those that are asked for. An implied `stock` is left out if all the code
  /// has matrix types.
  std::vector<std::string> targets(const Request &Asked) const;

  Input &of(std::string_view TargetName) {
    return TargetName == StockTarget && !SharesModule ? ForStock : ForEngine;
  }

  /// Adds the parts that restore() needs.
  void save(std::string &Bundled);

private:
  Input ForEngine, ForStock;
  bool SharesModule = false;
};

} // namespace matlens
