#include "lowering/raise/intrinsics/Build.h"

#include "lowering/graph/Operations.h"
#include "lowering/support/Place.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/DataLayout.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Operator.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace matlens {
namespace {

/// The first place where a value that the engine does not compute is available.
Instruction *firstPlaceAfter(Value &V) {
  if (auto *Parameter = dyn_cast<Argument>(&V))
    return &*Parameter->getParent()
                 ->getEntryBlock()
                 .getFirstNonPHIOrDbgOrAlloca();
  auto *I = cast<Instruction>(&V);
  if (std::optional<BasicBlock::iterator> After =
          I->getInsertionPointAfterDef())
    return &**After;
  return I;
}

/// Where the load or store \p I finds the elements of its node.
Access accessOf(Instruction &I, const Node &N) {
  auto *Call = dyn_cast<CallInst>(&I);
  if (!Call)
    return {.Pointer = getLoadStorePointerOperand(&I),
            .RowBytes = N.Element->getScalarSizeInBits() / 8,
            .Alignment = getLoadStoreAlignment(&I),
            .Volatile = I.isVolatile()};

  // The strided intrinsics address an array, whose elements may be padded.
  const DataLayout &DL = I.getDataLayout();
  unsigned First = N.Kind == Op::Store ? 1 : 0;
  Value *Stride = Call->getArgOperand(First + 1);
  auto *Fixed = dyn_cast<ConstantInt>(Stride);
  return {
      .Pointer = Call->getArgOperand(First),
      .Stride = Stride,
      .RowBytes = DL.getTypeAllocSize(N.Element),
      .Alignment =
          DL.getValueOrABITypeAlignment(Call->getParamAlign(First), N.Element),
      .Volatile = cast<ConstantInt>(Call->getArgOperand(First + 2))->isOne(),
      .Contiguous =
          N.Size.Columns == 1 || (Fixed && Fixed->equalsInt(N.Size.Rows))};
}

/// Copies into a node all that it needs of its instruction, besides the
/// matrices.
void readOperation(Node &N) {
  Instruction &I = *N.Site;
  if (N.Kind == Op::Load || N.Kind == Op::Store) {
    N.Memory = accessOf(I, N);
    N.Memory.AddressSpace =
        N.Memory.Pointer->getType()->getPointerAddressSpace();
    N.Memory.Aliasing = I.getAAMetadata();
  } else if (N.Kind == Op::Splat) {
    N.Scalars = {splattedScalar(*N.Source)};
  } else if (N.Kind == Op::Shuffle) {
    N.Mask = cast<ShuffleVectorInst>(I).getShuffleMask();
  } else if (is_contained(
                 {Op::Elementwise, Op::Extract, Op::Insert, Op::Reduce},
                 N.Kind)) {
    N.Does = ScalarOp::of(I);
    for (Value *Operand : I.operand_values())
      if (!canBeMatrix(Operand->getType()) && !isa<Function>(Operand))
        N.Scalars.push_back(Operand);
  }
}

class GraphBuilder {
public:
  GraphBuilder(const ShapeMap &Shapes, const Options &Opts)
      : Shapes(Shapes), Opts(Opts) {
    G.Order = Opts.Order;
  }

  Graph build(Function &F) {
    for (Argument &Parameter : F.args())
      if (Shapes.contains(&Parameter))
        addInput(Parameter);
    for (BasicBlock *Block : ReversePostOrderTraversal(&F))
      for (Instruction &I : *Block) {
        if (!Shapes.contains(&I))
          continue;
        if (std::optional<Op> Kind = classify(I))
          addOperation(I, *Kind);
        else
          addInput(I);
      }
    for (NodeId Id : Phis) {
      auto Incoming = operandsOf(*G[Id].Site);
      G.Nodes[Id].Operands = std::move(Incoming);
    }
    for (Node &N : G.Nodes)
      if (N.Site)
        readOperation(N);
    G.Name = F.getName();
    return std::move(G);
  }

private:
  void addInput(Value &V) {
    Ids[&V] = G.add({.Kind = Op::Input,
                     .Size = Shapes.at(&V),
                     .Element = V.getType()->getScalarType(),
                     .Site = dyn_cast<Instruction>(&V),
                     .Anchor = firstPlaceAfter(V),
                     .Source = &V});
  }

  void addOperation(Instruction &I, Op Kind) {
    Node N{.Kind = Kind,
           .Size = Shapes.at(&I),
           .Element = I.getType()->getScalarType(),
           .Site = &I,
           .Anchor = Kind == Op::Phi ? firstPlaceAfter(I) : &I,
           .Source = &I,
           .Flags = flagsOf(I, Opts)};
    if (Kind == Op::Phi)
      Phis.push_back(G.size());
    else
      N.Operands = operandsOf(I);
    if (Kind == Op::Store)
      N.Element = G.operand(N, 0).Element;
    if (Kind == Op::Extract || Kind == Op::Reduce)
      N.Size = {1, 1};

    NodeId Id = Opts.Order == Layout::RowMajor ? addRowMajor(N) : G.add(N);
    Ids[&I] = Id;
    G.Replaced.push_back(&I);
    if (canBeMatrix(I.getType()) && any_of(I.users(), [&](User *U) {
          return !Shapes.contains(U) || !classify(*cast<Instruction>(U));
        }))
      addAfter(Id, Op::Output, N.Size);
  }

  /// The strided intrinsics address memory by columns under either layout.
  NodeId addRowMajor(Node N) {
    if (N.Kind == Op::Multiply)
      std::swap(N.Operands[0], N.Operands[1]);
    if (!isMatrixIntrinsic(*N.Site) ||
        (N.Kind != Op::Load && N.Kind != Op::Store))
      return G.add(N);
    N.Size = N.Size.transposed();
    if (N.Kind == Op::Load)
      return addAfter(G.add(N), Op::Transpose, N.Size.transposed());
    Node Transposed = N;
    Transposed.Kind = Op::Transpose;
    N.Operands = {G.add(Transposed)};
    return G.add(N);
  }

  NodeId addAfter(NodeId Operand, Op Kind, Shape Size) {
    Node N = G[Operand];
    N.Kind = Kind;
    N.Size = Size;
    N.Operands = {Operand};
    return G.add(N);
  }

  SmallVector<NodeId, 3> operandsOf(Instruction &I) {
    SmallVector<NodeId, 3> Operands;
    for (auto [Index, V] : enumerate(matrixOperands(I)))
      Operands.push_back(
          read(*V, operandShape(I, Index, Shapes.at(&I), Opts.Order), I));
    return Operands;
  }

  NodeId read(Value &V, std::optional<Shape> Needed, Instruction &User) {
    Node View{.Kind = isa<Constant>(V) ? Op::Constant : Op::Splat,
              .Size = Needed.value_or(Shape{elementCount(V.getType()), 1}),
              .Element = V.getType()->getScalarType(),
              .Site = &User,
              .Anchor = &User,
              .Source = &V};
    if (auto Known = Ids.find(&V); Known != Ids.end()) {
      if (!Needed || G[Known->second].Size == *Needed)
        return Known->second;
      View.Kind = Op::Reshape;
      View.Operands = {Known->second};
    } else if (splattedScalar(V)) {
      View.Site = View.Anchor = cast<Instruction>(&V);
    } else if (!isa<Constant>(V)) {
      // Only unreachable code, which is not visited, defines such a value.
      View.Kind = Op::Constant;
      View.Source = PoisonValue::get(V.getType());
    }
    return G.add(View);
  }

  const ShapeMap &Shapes;
  const Options &Opts;
  Graph G;
  DenseMap<const Value *, NodeId> Ids;
  std::vector<NodeId> Phis;
};

} // namespace

Expected<Graph> buildGraph(Function &F, const ShapeMap &Shapes,
                           const Options &Opts) {
  Graph G = GraphBuilder(Shapes, Opts).build(F);
  if (Opts.VerifyShapes)
    for (const Node &N : G.Nodes)
      if (N.Kind == Op::Reshape)
        return errorAt(
            *N.Site, formatv("conflicting shapes: a {0} matrix is read as {1}",
                             G.spell(G.operand(N, 0).Size), G.spell(N.Size)));
  return G;
}

} // namespace matlens
