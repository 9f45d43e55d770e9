// Assigns the tile registers of emitted AMX code, and configures them.

#pragma once

namespace llvm {
class Function;
class IRBuilderBase;
} // namespace llvm

namespace matlens {

enum class TileUse { Begins, Ends };
/// Leaves a mark, which does nothing until the registers are assigned.
void markTileUse(llvm::IRBuilderBase &&B, TileUse Which);

/// Works on the tagged instructions of \p F.
void assignTileRegisters(llvm::Function &F);

} // namespace matlens
