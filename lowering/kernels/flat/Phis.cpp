// A small matrix crosses an edge in one phi for each strip. A large one lives
// in a temporary, which each incoming edge fills.

#include "lowering/kernels/flat/Phis.h"

#include "lowering/emit/Tiled.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace matlens {
namespace {

PHINode &phiOf(const Emitter &E, const Region &R) {
  return *cast<PHINode>(E.G[R.Root].Site);
}

NodeId incoming(const Emitter &E, const Region &R, const BasicBlock *From) {
  return E.G[R.Root].Operands[phiOf(E, R).getBasicBlockIndex(From)];
}

/// The last instruction before each edge into \p Block. The emitter's loops
/// move instructions between blocks, so a block would not stay the edge's
/// source.
SmallSetVector<Instruction *, 4> edgesInto(BasicBlock &Block) {
  SmallSetVector<Instruction *, 4> Edges;
  for (BasicBlock *From : predecessors(&Block))
    Edges.insert(From->getTerminator());
  return Edges;
}

/// A copy must not run on a path that still needs the phi's old value.
void splitEdgesInto(BasicBlock &Block) {
  for (Instruction *Branch : edgesInto(Block))
    for (unsigned Which : seq(Branch->getNumSuccessors()))
      if (Branch->getSuccessor(Which) == &Block)
        SplitCriticalEdge(Branch, Which);
}

void connectRegisters(Emitter &E, const Region &R, BasicBlock *From) {
  Builder::Scope Own = E.B.forNode(R.Root);
  Tile Incoming(E, R, Role::Result, {.Size = R.Space.flat()}, R.Lanes,
                /*Flat=*/true);
  for (auto [Phi, S] :
       zip(E.Registers[R.Root].strips(), cutIntoStrips(R.Space, R.Lanes))) {
    Value *V = Incoming.strip(incoming(E, R, From), S);
    // A switch may take the same edge for several cases.
    for (BasicBlock *Edge : phiOf(E, R).blocks())
      if (Edge == From)
        cast<PHINode>(Phi)->addIncoming(V, From);
  }
}

/// The copies of one edge happen all at once: a source that another copy
/// overwrites is saved first.
void connectMemory(Emitter &E, ArrayRef<const Region *> Phis,
                   Instruction *Edge) {
  auto SourceOf = [&](const Region *R) {
    return incoming(E, *R, Edge->getParent());
  };
  auto SlotOf = [&](NodeId Id) {
    return E.P.Locations[E.G.skipReshapes(Id)].Slot;
  };
  SmallVector<const Region *> Moves;
  SmallDenseSet<unsigned> Overwritten;
  for (const Region *R : Phis)
    if (SlotOf(SourceOf(R)) != SlotOf(R->Root)) {
      Moves.push_back(R);
      Overwritten.insert(*SlotOf(R->Root));
    }

  std::map<const Region *, View> Saved;
  for (const Region *R : Moves)
    if (auto Slot = SlotOf(SourceOf(R)); Slot && Overwritten.contains(*Slot)) {
      Builder::Scope Own = E.B.forNode(R->Root);
      const Node &N = E.G[R->Root];
      View Copy = E.newTemporary(N.Element, N.Size.flat());
      emitCopy(E, *R, Copy, SourceOf(R));
      Saved.emplace(R, Copy);
    }
  for (const Region *R : Moves) {
    Builder::Scope Own = E.B.forNode(R->Root);
    Shape Size = E.G[R->Root].Size.flat();
    View To = E.memoryOf(R->Root, Size);
    if (auto Copy = Saved.find(R); Copy != Saved.end())
      emitCopy(E, To, Copy->second, Size);
    else
      emitCopy(E, *R, To, SourceOf(R));
  }
}

} // namespace

void startPhi(Emitter &E, const Region &R) {
  if (!R.isOneTile())
    return;
  PHINode &Phi = phiOf(E, R);
  Values Strips;
  for (Strip S : cutIntoStrips(R.Space, R.Lanes))
    Strips.push_back(PHINode::Create(stripType(E.G[R.Root].Element, S.Lanes),
                                     Phi.getNumIncomingValues(), "",
                                     Phi.getIterator()));
  E.keep(R.Root, R.Space, Strips);
}

void finishPhis(Emitter &E) {
  MapVector<BasicBlock *, SmallVector<const Region *>> ByBlock;
  for (const Region &R : E.P.Regions)
    if (E.G[R.Root].Kind == Op::Phi)
      ByBlock[phiOf(E, R).getParent()].push_back(&R);
  auto Groups = to_vector(make_second_range(ByBlock));

  // Registers first: they may be read from a temporary that a copy overwrites.
  for (ArrayRef<const Region *> Phis : Groups)
    for (Instruction *Edge : edgesInto(*phiOf(E, *Phis[0]).getParent())) {
      E.B.moveTo(Edge);
      for (const Region *R : Phis)
        if (R->isOneTile())
          connectRegisters(E, *R, Edge->getParent());
    }
  for (SmallVector<const Region *> &Phis : Groups) {
    erase_if(Phis, [](const Region *R) { return R->isOneTile(); });
    if (Phis.empty())
      continue;
    PHINode &First = phiOf(E, *Phis[0]);
    splitEdgesInto(*First.getParent());
    for (Instruction *Edge : edgesInto(*First.getParent())) {
      E.B.moveTo(Edge);
      connectMemory(E, Phis, Edge);
    }
  }
}

} // namespace matlens
