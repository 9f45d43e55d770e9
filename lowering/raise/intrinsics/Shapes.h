// Finds the values that are matrices, and gives each one a shape.

#pragma once

#include "lowering/graph/Graph.h"

#include "llvm/ADT/DenseMap.h"

namespace llvm {
class Function;
} // namespace llvm

namespace matlens {

class SourceInfo;

/// Every instruction and argument that is matrix data. Stores have the shape of
/// what they write. Constants and splats are left out: they fit any shape.
using ShapeMap = llvm::DenseMap<const llvm::Value *, Shape>;

/// A vector wider than this is a matrix even without an intrinsic in sight.
inline constexpr unsigned WidestPlainVectorBits = 4096;

bool usesAmx(const llvm::Function &F);

/// Whether the engine has anything to lower in \p F.
bool hasMatrixCode(const llvm::Function &F);

/// What is connected to a matrix intrinsic or to a very wide vector. A kernel
/// has no wide registers, so there it is \p AllVectors.
ShapeMap findMatrices(const llvm::Function &F, Layout Order,
                      bool AllVectors = false);

/// What only debug info types as a matrix, leaving out \p Found.
ShapeMap findDeclaredMatrices(const llvm::Function &F, Layout Order,
                              const SourceInfo &Source, const ShapeMap &Found);

/// The shape that \p I needs of a matrix operand, given its own. Nothing if it
/// reads the operand as a flat vector.
std::optional<Shape> operandShape(const llvm::Instruction &I, unsigned Index,
                                  Shape Own, Layout Order);

} // namespace matlens
