// How a graph will be lowered. Planning changes no IR.
//
// Every node that is computed on its own is the root of a region. A region
// walks its result tile by tile. For each tile it computes the nodes that were
// fused into it, and reads the others, its leaves, from their locations:
//
//   store(                  the root
//    fadd(                  role Result: the tile itself
//     multiply(             the region's product
//      T,                   role Left: the tile's rows, a few k at a time
//      transpose(load F)),  role Right: its columns, element by element
//     load Q))              T, F and Q are leaves
//
// Target `vector` is the special case of one node and one tile a region.

#pragma once

#include "lowering/schedule/Units.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"

namespace matlens {

enum class Role : unsigned { Result, Left, Right };

struct Read {
  NodeId Leaf;
  Role As = Role::Result;
  /// Each tile reads just the elements at the positions that it writes.
  bool InStep = false;
  /// Read as a flat vector or under another shape.
  bool Flat = false;
};

/// A load that is read where it lies, while a store that may reach it is under
/// way.
struct Hazard {
  NodeId Load;
  /// Harmless if the two matrices turn out to be the very same.
  bool InStep;
};

/// How a store keeps clear of its hazards. Staging computes into a temporary
/// and then copies.
enum class Guard { None, StageOnOverlap, AlwaysStage };

/// What a function's frame may hold of the engine's buffers, and of the
/// temporaries of raised loops. The rest of 4 KiB is left for spilled
/// registers.
inline constexpr uint64_t MaxFrameScratch = 1 << 10;
/// What one nest or product may take from the stack while it runs.
inline constexpr uint64_t MaxStackScratch = 32 << 10;
/// A product of fewer multiply-adds never asks the heap for its buffers.
inline constexpr uint64_t MinHeapMacs = 1 << 19;

/// Where the buffers of a blocked product lie.
enum class Storage {
  Frame, ///< In slots.
  Stack, ///< Taken when the product starts, and given back when it ends.
  Heap,  ///< If the product turns out big and `malloc` succeeds; else as Stack.
};

inline constexpr std::array AllRoles = {Role::Result, Role::Left, Role::Right};

/// The rows and the columns that a role has in a product of these sizes.
template <typename T> std::pair<T, T> sidesOf(Role For, T M, T N, T K) {
  return {For == Role::Right ? K : M, For == Role::Left ? K : N};
}

/// How a product goes through memory block by block; see emit/Blocked.cpp.
struct Blocks {
  /// Padded to whole instructions. Buffers are no larger than the product turns
  /// out to need.
  TileSize Size;
  UnitChoice Unit;
  /// The sums that are in the unit's registers together.
  Shape Group;
  /// By role: whether the sums or an operand go through a buffer.
  std::array<bool, 3> Buffered{};
  Storage Where = Storage::Frame;
  /// By role, for buffers in the frame.
  std::array<std::optional<unsigned>, 3> Slots;
  /// Takes the place of Size where that would need too much of the stack.
  TileSize SizeOnStack;

  bool hasBuffer(Role For) const { return Buffered[unsigned(For)]; }
  llvm::Type *element(Role For) const {
    return For == Role::Result ? Unit.Sum : Unit.Operand;
  }
  /// Of one buffer, or 0; and of all.
  uint64_t bytes(Role For, TileSize Block) const;
  uint64_t bytes(TileSize Block) const;
};

struct Region {
  NodeId Root;
  Target Goal = Target::Vector;
  llvm::SmallSetVector<std::pair<NodeId, Role>, 4> Fused;
  llvm::SmallVector<Read, 4> Reads;

  /// Or a fold.
  std::optional<NodeId> Product;
  /// An odd number of transposes lies between the product and the root.
  bool ProductTransposed = false;
  /// The product is one column, and each of its sums runs across the lanes.
  bool Dot = false;

  /// The columns of the product whose ragged last rows share one register.
  unsigned ColumnsPerRegister = 1;
  /// If the region has a product and a flat space: the product's rows.
  unsigned FlatRows = 0;

  /// The root's shape, or its flat form where every access allows that.
  Shape Space;
  Shape Tile;
  unsigned Lanes = 1;
  /// The product's K, how much of it comes before the loop, and how much one
  /// iteration takes.
  unsigned Depth = 0, DepthHead = 0, DepthStep = 0;
  /// If so, Tile is only for the work that follows the product.
  std::optional<Blocks> Blocked;
  /// Goes from memory to memory in loops, however small it is.
  bool Streams = false;

  llvm::SmallVector<Hazard, 2> Hazards;
  Guard Protection = Guard::None;
  std::optional<unsigned> StagingSlot;

  bool fuses(NodeId Id, Role As) const { return Fused.contains({Id, As}); }
  /// The root and the fused nodes, each once, in program order.
  std::vector<NodeId> nodes() const;
  /// An operand of a blocked product, before the fused widenings that the unit
  /// does itself.
  NodeId unwidened(const Graph &G, Role As) const;
  /// Whether elements change places on their way into a role.
  bool transposes(const Graph &G, Role As) const;
  Shape productTile() const {
    if (FlatRows)
      return {FlatRows, Tile.Rows / FlatRows};
    return Blocked             ? Blocked->Group
           : ProductTransposed ? Tile.transposed()
                               : Tile;
  }
  bool isOneTile() const { return !Streams && Tile == Space; }
  bool hasTileLoops() const {
    return Streams || Space.Rows / Tile.Rows > 1 ||
           Space.Columns / Tile.Columns > 1;
  }
  unsigned depthTrips() const {
    return Product ? (Depth - DepthHead) / DepthStep : 0;
  }
  bool hasLoops() const { return hasTileLoops() || depthTrips() > 1; }
};

/// Where a node's value can be read. It may be in registers and in memory.
struct ValueLocation {
  bool InRegisters = false;
  /// A load that its readers perform, from the user's memory.
  bool InPlace = false;
  std::optional<unsigned> Slot;
};

/// What kept a node from being fused with a user.
struct Obstacle {
  enum Kind {
    Overwritten, ///< Writer comes between Load and the code that needs it.
    Volatile,
    Gaps,     ///< A strided load is read as a flat vector.
    Shared,   ///< A product has several users, or one in another block.
    Repeated, ///< A transposed left operand is cheaper packed once.
  } Why;
  NodeId At;
  NodeId Load = 0;
  /// Null if the search for one gave up.
  const llvm::Instruction *Writer = nullptr;
};

struct Plan {
  Machine Cpu;
  /// By node: anything but Auto.
  std::vector<Target> Targets;
  /// By product: how it runs block by block, on a matrix unit or without.
  UnitChoices Units;
  /// By node: computed whole, in registers, exactly where it stands.
  std::vector<bool> Unrolled;
  /// By node: how many elements share a register.
  std::vector<unsigned> Lanes;
  std::vector<ValueLocation> Locations;
  /// In program order.
  std::vector<Region> Regions;
  /// The size of each temporary.
  std::vector<uint64_t> SlotBytes;
  /// By the anchor of a raised nest: the slots that are on the stack only while
  /// it runs. All others are in the frame.
  llvm::MapVector<llvm::Instruction *, llvm::SmallSetVector<unsigned, 4>>
      NestSlots;
  std::vector<Obstacle> Obstacles;

  unsigned strips(const Graph &G, NodeId Id) const {
    return countStrips(G[Id].Size, Lanes[Id]);
  }
  /// Whether the region knows at compile time which elements \p R needs.
  bool isStatic(const Graph &G, const Region &Reader, const Read &R) const;
  /// Registers cannot be indexed, so only static reads can use them.
  bool readsRegisters(const Graph &G, const Region &Reader,
                      const Read &R) const {
    return Locations[R.Leaf].InRegisters && isStatic(G, Reader, R);
  }
};

/// Target `vector` keeps loops past these sizes.
inline constexpr unsigned MaxUnrolledRegisters = 64;
inline constexpr unsigned MaxUnrolledMultiplies = 1024;
/// And for a product that was raised from loops, past this size of operands.
inline constexpr unsigned MaxUnrolledOperandBytes = 3072;

/// A loop transposes square blocks of at most this size.
inline constexpr unsigned MaxTransposeLanes = 8;

/// Elements in a temporary take whole bytes.
uint64_t temporaryElementBytes(const llvm::Type *Element);

} // namespace matlens
