#include "analyzer/count/Surroundings.h"

#include "analyzer/count/UnitInstructions.h"
#include "analyzer/count/walk/Choices.h"
#include "lowering/graph/Operations.h"
#include "lowering/graph/Tags.h"
#include "lowering/raise/intrinsics/Build.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace matlens {
namespace {

void addDeclared(Function &F, Graph &G, const SourceInfo &Source) {
  ShapeMap Declared =
      findDeclaredMatrices(F, G.Order, Source, findMatrices(F, G.Order));
  G.append(cantFail(buildGraph(F, Declared, {.Order = G.Order})));
}

/// A copy belongs to the matrix code if either end is a declared matrix, or a
/// local that the matrix code reads or writes, or an array of a raised nest.
void addCopies(Function &F, Graph &G, const SourceInfo &Source) {
  SmallPtrSet<const Value *, 8> Locals;
  for (const Node &N : G.Nodes)
    if (N.Kind == Op::Load || N.Kind == Op::Store)
      if (Value *Object = getUnderlyingObject(N.Memory.Pointer);
          isa<AllocaInst>(Object) || N.Raised)
        Locals.insert(Object);

  for (Instruction &I : instructions(F)) {
    auto *Move = dyn_cast<MemIntrinsic>(&I);
    if (!Move || tagOf(*Move))
      continue;
    auto *Bytes = dyn_cast<ConstantInt>(Move->getLength());
    bool IsFixed = Bytes && isUInt<32>(Bytes->getZExtValue());
    if (!IsFixed && G.Nests.empty())
      continue;
    Extent Length = IsFixed ? Extent(Bytes->getZExtValue())
                            : Extent(AssumedBound, Move->getLength());
    auto HoldsMatrix = [&](const Use &End) {
      return End->getType()->isPointerTy() &&
             (Locals.contains(getUnderlyingObject(End)) ||
              (!G.Nodes.empty() && Source.declaredShapeAt(*End)));
    };
    if (any_of(Move->args(), HoldsMatrix))
      G.add({.Kind = Op::Copy,
             .Size = G.asWritten(Shape::of(Length, 1)),
             .Element = Type::getInt8Ty(F.getContext()),
             .Site = Move,
             .Anchor = Move});
  }
}

void tagIfLoad(Value *V, NodeId Id) {
  if (isa<LoadInst>(V))
    setTag(*cast<Instruction>(V), {Id});
}

/// Follows an element through floating-point work to where it is stored. What
/// is done with an integer counts only if it goes back into memory or a matrix:
/// the rest may be address arithmetic or loop control.
void tagScalarUsers(Instruction &Element, NodeId Id) {
  auto ReturnsToData = [](const User *U) {
    return isa<StoreInst, InsertElementInst>(U);
  };
  SmallVector<Instruction *> Pending{&Element};
  while (!Pending.empty())
    for (User *U : Pending.pop_back_val()->users()) {
      auto &I = *cast<Instruction>(U);
      bool Computes =
          isa<BinaryOperator, UnaryOperator, CastInst>(I) &&
          (I.getType()->isFloatingPointTy() ||
           (I.getType()->isIntegerTy() && all_of(I.users(), ReturnsToData)));
      if (tagOf(I) || !(Computes || isa<StoreInst>(I)))
        continue;
      setTag(I, {Id});
      Pending.push_back(&I);
    }
}

void tagScalars(const Graph &G) {
  for (auto [Id, N] : enumerate(G.Nodes)) {
    if (N.Kind == Op::Splat || N.Kind == Op::Insert)
      tagIfLoad(N.Scalars[0], Id);
    else if (N.Kind == Op::Extract || N.Kind == Op::Reduce)
      tagScalarUsers(*N.Site, Id);
    // Accesses that the engine cannot split: atomic ones, and packed bits.
    else if (N.Kind == Op::Input)
      tagIfLoad(N.Source, Id);
    if (N.Kind == Op::Input || N.Kind == Op::Output)
      for (User *U : N.Source->users())
        if (auto *Store = dyn_cast<StoreInst>(U); Store && !classify(*Store))
          setTag(*Store, {NodeId(Id)});
  }
}

} // namespace

void tagOriginals(const Graph &G, NodeId First) {
  for (NodeId Id : seq(First, G.size()))
    if (!is_contained({Op::Constant, Op::Reshape, Op::Input, Op::Output},
                      G[Id].Kind))
      setTag(*G[Id].Site, {Id});
}

void addSurroundings(Function &F, Graph &G, const SourceInfo &Source,
                     const Machine &Cpu) {
  NodeId First = G.size();
  // In a kernel of ours, the engine has taken every vector.
  if (!Cpu.Subgroup)
    addDeclared(F, G, Source);
  addHandWritten(F, G, Cpu.Subgroup);
  addCopies(F, G, Source);
  tagOriginals(G, First);
  tagScalars(G);
}

} // namespace matlens
