// The expression graph of one function's matrix code.
//
// The graph is always column-major. A row-major R x C matrix is the same flat
// vector as a column-major C x R one, so row-major code is read as its own
// transpose: shapes are swapped, and so are the operands of each product.

#pragma once

#include "lowering/Options.h"

#include "llvm/ADT/SmallVector.h"
#include "llvm/IR/FMF.h"

#include <string>
#include <vector>

namespace llvm {
class BasicBlock;
class Instruction;
class Type;
class Value;
} // namespace llvm

namespace matlens {

/// A number of rows, columns or iterations.
struct Extent {
  /// With a Count, only a typical value to plan for.
  unsigned Fixed;
  /// An i64 that gives it at run time, or null.
  llvm::Value *Count;
  bool MayBeZero;

  Extent(unsigned Fixed, llvm::Value *Count = nullptr, bool MayBeZero = false)
      : Fixed(Fixed), Count(Count), MayBeZero(MayBeZero) {}
  bool is(unsigned Number) const { return !Count && Fixed == Number; }
  bool isMultipleOf(unsigned Step) const { return !Count && Fixed % Step == 0; }
};

struct Shape {
  unsigned Rows = 1, Columns = 1;
  /// Where a size is a run-time value, which is at least 1. See Extent.
  llvm::Value *RowCount = nullptr, *ColumnCount = nullptr;

  static Shape of(Extent Rows, Extent Columns) {
    return {Rows.Fixed, Columns.Fixed, Rows.Count, Columns.Count};
  }
  Extent rows() const { return {Rows, RowCount}; }
  Extent columns() const { return {Columns, ColumnCount}; }
  bool isDynamic() const { return RowCount || ColumnCount; }

  unsigned size() const { return Rows * Columns; }
  Shape transposed() const { return of(columns(), rows()); }
  Shape flat() const { return {size(), 1}; }
  /// Transposing a single row or column moves no element.
  bool isLine() const { return Rows == 1 || Columns == 1; }
  bool operator==(const Shape &) const = default;
};

enum class Op {
  // Computed tile by tile.
  Load,
  Store,
  Multiply,
  Transpose,
  Elementwise, ///< Arithmetic, compare, convert or select, as Origin says.
  MultiplyAdd, ///< An `fmul` and an `fadd` that may contract.
  // Views: they can be read anywhere and have no code of their own.
  Splat,
  Constant,
  Reshape, ///< The same flat vector under another shape.
  // These read their operands as flat vectors.
  Phi,
  Extract,
  Insert,
  Reduce,
  Shuffle,
  Reinterpret, ///< A bitcast that changes the number of elements.
  Input,       ///< A whole vector that comes from other code.
  Output,      ///< A whole vector that other code needs.
  // These are only counted.
  Copy,   ///< A `memcpy` or `memset` of a matrix.
  ByHand, ///< An instruction of code that was written for a matrix unit.
};

constexpr bool isTiled(Op Kind) { return Kind <= Op::MultiplyAdd; }
constexpr bool isView(Op Kind) {
  return Kind >= Op::Splat && Kind <= Op::Reshape;
}
constexpr bool isElementwise(Op Kind) {
  return Kind == Op::Elementwise || Kind == Op::MultiplyAdd;
}

using NodeId = unsigned;

struct Node {
  Op Kind;
  /// Of the result; for Store and Output, of the operand.
  Shape Size;
  llvm::Type *Element = nullptr;
  /// Matrices only. Addresses, indices and conditions are Origin's operands.
  llvm::SmallVector<NodeId, 3> Operands;
  /// Gives the operation and the source location. Null for an argument.
  llvm::Instruction *Origin = nullptr;
  /// The node's code goes in front of this instruction.
  llvm::Instruction *Anchor = nullptr;
  /// The IR value that the node stands for, unless a rewrite changed it.
  llvm::Value *Source = nullptr;
  llvm::FastMathFlags Flags;

  llvm::BasicBlock *block() const;
  bool hasResult() const { return Kind != Op::Store && Kind != Op::Output; }
  bool isWidening() const;
  /// For a product: whether its sums may be taken in any order.
  bool mayReorder() const;
};

/// Nodes stand in program order. Only a phi can have an operand after itself.
struct Graph {
  std::vector<Node> Nodes;
  Layout Order = Layout::ColumnMajor;
  /// The instructions that lowering makes dead.
  std::vector<llvm::Instruction *> Replaced;

  NodeId size() const { return Nodes.size(); }
  const Node &operator[](NodeId Id) const { return Nodes[Id]; }
  const Node &operand(const Node &N, unsigned Index) const {
    return Nodes[N.Operands[Index]];
  }
  NodeId add(Node N) {
    Nodes.push_back(std::move(N));
    return size() - 1;
  }

  /// The K of a product.
  Extent depth(const Node &Product) const {
    return operand(Product, 0).Size.columns();
  }
  NodeId skipReshapes(NodeId Id) const;
  std::vector<unsigned> countUses() const;
  /// Drops nodes that no other refers to, and renumbers the rest.
  void erase(const std::vector<bool> &Dead);

  /// A shape as the user's code has it.
  Shape asWritten(Shape S) const {
    return Order == Layout::RowMajor ? S.transposed() : S;
  }
  std::string spell(Shape S) const;
};

/// A choice that the engine made or declined, with what a user can do about it.
struct Decision {
  std::string_view Kind;
  bool Taken = false;
  std::string Reason;
  const llvm::Instruction *At = nullptr;
  std::optional<NodeId> About;
};

} // namespace matlens
