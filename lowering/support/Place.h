// Where an instruction stands in the user's file, and errors that say so.

#pragma once

#include "llvm/Support/Error.h"

#include <string>

namespace llvm {
class DIScope;
class Function;
class Instruction;
} // namespace llvm

namespace matlens {

struct Place {
  std::string File;
  unsigned Line = 0;
  unsigned Column = 0;
};

/// From debug info, else from a mark, else only the module's name. Inlined code
/// stands at its call in the function itself.
Place placeOf(const llvm::Instruction &I);
/// Where inlined code was written.
Place placeInCallee(const llvm::Instruction &I);
Place placeOf(const llvm::Function &F);
/// " at line 7", or for code from another file " at gemm.h:40 (called from
/// layer.h:12, called from line 7)". Empty if the line is unknown.
std::string atPlaceOf(const llvm::Instruction &I);
/// The scope's file, joined to its directory.
std::string fileOf(const llvm::DIScope &Scope);

/// A reader of textual IR marks lines, for code without debug info.
inline constexpr const char *PlaceMark = "matlens.place";
void markPlace(llvm::Instruction &I, unsigned Line, unsigned Column);
void markPlace(llvm::Function &F, unsigned Line);

/// Prints as `file:line:column: error: cause`.
class PlacedError : public llvm::ErrorInfo<PlacedError> {
public:
  static inline char ID;
  Place Where;
  std::string Cause;

  PlacedError(Place Where, std::string Cause)
      : Where(std::move(Where)), Cause(std::move(Cause)) {}
  void log(llvm::raw_ostream &OS) const override;
  std::error_code convertToErrorCode() const override {
    return llvm::inconvertibleErrorCode();
  }
};

llvm::Error errorAt(Place Where, const llvm::Twine &Cause);
/// Also names the function.
llvm::Error errorAt(const llvm::Instruction &I, const llvm::Twine &Cause);

} // namespace matlens
