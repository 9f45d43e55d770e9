// Emits each kind of region at the builder's insertion point.

#pragma once

#include "lowering/emit/Emitter.h"

namespace matlens {

/// Loads, stores, products, transposes and elementwise operations.
void emitTiled(Emitter &E, const Region &R);

/// A region whose product goes block by block. \p To takes its result.
void emitBlocked(Emitter &E, const Region &R, const View &To);

void emitFill(Emitter &E, const View &To, Shape Size, llvm::Value *Element);

/// Copies a matrix in a loop; \p Source gives the strips of each window.
void emitCopy(Emitter &E, const View &To, Shape Size, unsigned Lanes,
              llvm::function_ref<Values(const Window &)> Source);
void emitCopy(Emitter &E, const View &To, const View &From, Shape Size);
/// Copies an operand of \p R, as a flat vector.
void emitCopy(Emitter &E, const Region &R, const View &To, NodeId Operand);

/// Operations that see their operands as flat vectors, other than phis.
void emitFlat(Emitter &E, const Region &R);

/// A phi gets its registers first, and its incoming values once all are known.
void startPhi(Emitter &E, const Region &R);
void finishPhis(Emitter &E);

} // namespace matlens
