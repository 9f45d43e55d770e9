#include "lowering/schedule/Steps.h"

#include "llvm/IR/Type.h"

using namespace llvm;

namespace matlens {
namespace {

struct Reader {
  const Region *In;
  Read How;
};

unsigned addSlot(const Node &N, Plan &P) {
  P.SlotBytes.push_back(N.Size.size() * temporaryElementBytes(N.Element));
  return P.SlotBytes.size() - 1;
}

/// Unrolled code reads a load where it stands, and so does a phi.
bool readsAtTheLoad(const Graph &G, const Plan &P, const Reader &R) {
  return P.Unrolled[R.In->Root] || G[R.In->Root].Kind == Op::Phi;
}

std::optional<Obstacle> obstacleToReadingLater(const Graph &G, NodeId Load,
                                               const Reader &R,
                                               const MemorySafety &Memory) {
  Access A = G[Load].Memory;
  NodeId At = R.In->Reducer.value_or(R.In->Root);
  if (A.Volatile)
    return Obstacle{Obstacle::Volatile, At, Load};
  if (R.How.Flat && !A.Contiguous)
    return Obstacle{Obstacle::Gaps, At, Load};
  if (auto Writer = Memory.findWrite(G[Load], G[R.In->Root]))
    return Obstacle{Obstacle::Overwritten, At, Load, *Writer};
  return std::nullopt;
}

ValueLocation locationOfLoad(const Graph &G, const Region &Own,
                             ArrayRef<Reader> Readers,
                             const MemorySafety &Memory, Plan &P) {
  bool Early = Readers.empty(), Late = false, Blocked = false;
  for (const Reader &R : Readers) {
    if (readsAtTheLoad(G, P, R)) {
      Early = true;
      Blocked |= !Own.isOneTile() || !P.isStatic(G, *R.In, R.How);
    } else if (auto Found = obstacleToReadingLater(G, Own.Root, R, Memory)) {
      P.Obstacles.push_back(*Found);
      Blocked = true;
      break;
    } else {
      Late = true;
    }
  }
  bool InPlace = Late && !Blocked;
  return {.InRegisters = Own.isOneTile() && (Early || !InPlace),
          .InPlace = InPlace};
}

void guardStore(const Graph &G, const MemorySafety &Memory, Plan &P,
                Region &R) {
  const Node &Store = G[R.Root];
  Access Target = Store.Memory;
  // A check compares addresses and then picks one of two pointers, so they must
  // share the temporary's address space.
  auto Comparable = [&](const Access &A) {
    return A.AddressSpace == P.Cpu.StackSpace;
  };
  bool CanCheck = Comparable(Target) && !Target.Volatile &&
                  Target.RowBytes * 8 == Store.Element->getScalarSizeInBits();

  for (const Read &Leaf : R.Reads) {
    if (!P.Locations[Leaf.Leaf].InPlace || P.readsRegisters(G, R, Leaf))
      continue;
    using Overlap = MemorySafety::Overlap;
    Overlap Kind = Memory.overlap(G[Leaf.Leaf], Store);
    if (Kind == Overlap::Never || (Kind == Overlap::SameMatrix && Leaf.InStep))
      continue;
    CanCheck &= Kind == Overlap::Maybe && Comparable(G[Leaf.Leaf].Memory);
    if (!R.Hazards.empty() && R.Hazards.back().Load == Leaf.Leaf)
      R.Hazards.back().InStep &= Leaf.InStep;
    else
      R.Hazards.push_back({Leaf.Leaf, Leaf.InStep});
  }
  if (R.Hazards.empty())
    return;
  R.Protection = CanCheck ? Guard::StageOnOverlap : Guard::AlwaysStage;
  R.StagingSlot = addSlot(Store, P);
}

} // namespace

void assignLocations(const Graph &G, const MemorySafety &Memory, Plan &P) {
  std::vector<SmallVector<Reader, 2>> Readers(G.size());
  for (const Region &R : P.Regions)
    for (const Read &Leaf : R.Reads)
      Readers[Leaf.Leaf].push_back({&R, Leaf});

  P.Locations.resize(G.size());
  for (const Region &R : P.Regions) {
    const Node &N = G[R.Root];
    if (!N.hasResult() || N.Kind == Op::Extract || N.Kind == Op::Reduce)
      continue;
    ValueLocation H = N.Kind == Op::Load
                          ? locationOfLoad(G, R, Readers[R.Root], Memory, P)
                          : ValueLocation{.InRegisters = R.isOneTile()};
    auto NeedsMemory = [&](const Reader &Other) {
      return !P.isStatic(G, *Other.In, Other.How);
    };
    if (!H.InPlace && (!H.InRegisters || any_of(Readers[R.Root], NeedsMemory)))
      H.Slot = addSlot(N, P);
    P.Locations[R.Root] = H;
  }

  erase_if(P.Regions, [&](const Region &R) {
    return P.Locations[R.Root].InPlace && !P.Locations[R.Root].InRegisters;
  });
  // One tile reads everything before it writes anything.
  for (Region &R : P.Regions)
    if (G[R.Root].Kind == Op::Store && !R.isOneTile())
      guardStore(G, Memory, P, R);
}

} // namespace matlens
