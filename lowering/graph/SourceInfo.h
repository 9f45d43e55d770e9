// What the source calls a value, and which values it types as matrices. This
// feeds names and counts only: debug info never changes the code.

#pragma once

#include "lowering/graph/Graph.h"

#include "llvm/ADT/DenseMap.h"

namespace llvm {
class DILocalVariable;
class DIType;
class Function;
} // namespace llvm

namespace matlens {

class SourceInfo {
public:
  explicit SourceInfo(const llvm::Function &F);

  /// The variable that holds \p V, else its name in the IR, else nothing.
  std::string nameOf(const llvm::Value &V) const;

  struct Object {
    /// "A", or "filter.P" for a member.
    std::string Name;
    bool OnStack = false;
    /// Null where debug info does not say.
    const llvm::DIType *Type = nullptr;
  };
  /// What a pointer points into, down to the innermost member.
  Object objectAt(const llvm::Value &Pointer, unsigned Depth = 0) const;

  /// The declared rows and columns of a vector value, of what a load reads or
  /// of what a store writes.
  std::optional<Shape> declaredShape(const llvm::Value &V) const;
  std::optional<Shape> declaredShapeAt(const llvm::Value &Pointer) const;

private:
  struct Variable {
    const llvm::DILocalVariable *Declared = nullptr;
    /// The value is the variable's address, not its content.
    bool IsAddress = false;
    bool Inlined = false;
  };
  void note(const llvm::Value *V, Variable Found);
  Object wholeObject(const llvm::Value &Base, unsigned Depth) const;

  const llvm::Function &F;
  llvm::DenseMap<const llvm::Value *, Variable> Variables;
};

} // namespace matlens
