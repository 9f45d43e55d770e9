// A linear scan over each block. A value that is read outside its own block
// keeps its temporary; any other gives it up after its last reader.

#include "lowering/schedule/Steps.h"

#include "llvm/IR/Instructions.h"

#include <map>

using namespace llvm;

namespace matlens {
namespace {

constexpr NodeId Forever = ~0U;

/// By node: the root of the last region that reads it.
std::vector<NodeId> findLastReaders(const Graph &G, const Plan &P) {
  std::vector<NodeId> Last(G.size());
  for (const Region &R : P.Regions)
    for (const Read &Leaf : R.Reads) {
      const Node &Root = G[R.Root];
      bool Local = Root.Kind != Op::Phi && Root.block() == G[Leaf.Leaf].block();
      Last[Leaf.Leaf] = std::max(Last[Leaf.Leaf], Local ? R.Root : Forever);
    }
  return Last;
}

/// Whether a region can write its result over \p Leaf while it reads it.
bool canOverwrite(const Graph &G, const Region &R, NodeId Leaf) {
  if (G[R.Root].Kind == Op::Insert)
    return true;
  return isTiled(G[R.Root].Kind) && all_of(R.Reads, [&](const Read &Other) {
           return Other.Leaf != Leaf || Other.InStep;
         });
}

} // namespace

void shareSlots(const Graph &G, Plan &P) {
  std::vector<NodeId> LastReader = findLastReaders(G, P);
  std::vector<uint64_t> Needs = std::exchange(P.SlotBytes, {});
  std::map<std::pair<const BasicBlock *, uint64_t>, SmallVector<unsigned>> Free;

  for (Region &R : P.Regions) {
    const BasicBlock *Block = G[R.Root].block();
    SmallSetVector<NodeId, 4> Dying;
    for (const Read &Leaf : R.Reads)
      if (P.Locations[Leaf.Leaf].Slot && LastReader[Leaf.Leaf] == R.Root)
        Dying.insert(Leaf.Leaf);

    auto TakeFree = [&](uint64_t Bytes) -> unsigned {
      // The phis of a block are all written before any of them is read.
      SmallVector<unsigned> &Spare = Free[{Block, Bytes}];
      if (!Spare.empty() && G[R.Root].Kind != Op::Phi)
        return Spare.pop_back_val();
      P.SlotBytes.push_back(Bytes);
      return P.SlotBytes.size() - 1;
    };
    auto Take = [&](uint64_t Bytes) {
      for (NodeId Leaf : Dying)
        if (unsigned Slot = *P.Locations[Leaf].Slot;
            P.SlotBytes[Slot] == Bytes && canOverwrite(G, R, Leaf)) {
          Dying.remove(Leaf);
          return Slot;
        }
      return TakeFree(Bytes);
    };
    auto Release = [&](unsigned Slot) {
      Free[{Block, P.SlotBytes[Slot]}].push_back(Slot);
    };

    if (std::optional<unsigned> &Slot = P.Locations[R.Root].Slot)
      Slot = Take(Needs[*Slot]);
    SmallVector<unsigned> Own;
    if (R.StagingSlot)
      R.StagingSlot = Own.emplace_back(Take(Needs[*R.StagingSlot]));
    if (R.blocked())
      for (std::optional<unsigned> &Buffer : R.blocked()->Slots)
        if (Buffer)
          Buffer = Own.emplace_back(TakeFree(Needs[*Buffer]));
    for_each(Own, Release);
    for (NodeId Leaf : Dying)
      Release(*P.Locations[Leaf].Slot);
  }
}

} // namespace matlens
