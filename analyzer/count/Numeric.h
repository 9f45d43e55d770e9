// Which functions a report lists: those that compute on arrays of numbers or
// copy them, themselves or through a callee.

#pragma once

#include "analyzer/count/UserCode.h"
#include "analyzer/count/walk/CodeBase.h"

namespace matlens {

class NumericCode {
public:
  NumericCode(CodeBase &Code, const UserCode &Whose)
      : Code(Code), Whose(Whose) {}

  /// \p F is not vectorized yet.
  bool contains(const llvm::Function &F);

private:
  bool isNumericItself(const llvm::Function &F) const;

  CodeBase &Code;
  const UserCode &Whose;
  llvm::DenseMap<const llvm::Function *, bool> Known;
};

} // namespace matlens
