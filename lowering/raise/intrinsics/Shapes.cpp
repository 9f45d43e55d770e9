#include "lowering/raise/intrinsics/Shapes.h"

#include "lowering/graph/Operations.h"
#include "lowering/graph/SourceInfo.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace matlens {
namespace {

using Values = SetVector<const Value *>;

Type *vectorTypeOf(const Value &V) {
  auto *I = dyn_cast<Instruction>(&V);
  if (!I || canBeMatrix(V.getType()))
    return V.getType();
  return matrixOperands(*I).front()->getType();
}

bool isVeryWide(const Instruction &I) {
  Type *Ty = isa<StoreInst>(I) ? getLoadStoreType(&I) : I.getType();
  return canBeMatrix(Ty) &&
         Ty->getPrimitiveSizeInBits() > WidestPlainVectorBits && classify(I);
}

bool fitsAnyShape(const Value &V) {
  return isa<Constant>(V) || splattedScalar(V);
}

bool isOperation(const Value &V) {
  auto *I = dyn_cast<Instruction>(&V);
  return I && classify(*I) && !fitsAnyShape(*I) && !onlyFeedsSplats(*I);
}

Values findSeeds(const Function &F, bool AllVectors = false) {
  Values Seeds;
  for (const Instruction &I : instructions(F))
    if (isMatrixIntrinsic(I) ||
        ((AllVectors || isVeryWide(I)) && isOperation(I)))
      Seeds.insert(&I);
  // The <256 x i32> values of hand-written AMX code stand for tile registers,
  // and the back end needs them as they are.
  if (!Seeds.empty() && usesAmx(F))
    Seeds.remove_if([](const Value *V) { return !isMatrixIntrinsic(*V); });
  return Seeds;
}

void addConnected(Values &Members) {
  for (unsigned Next = 0; Next < Members.size(); ++Next) {
    const Value *V = Members[Next];
    if (isOperation(*V))
      for (const Value *Operand : matrixOperands(*cast<Instruction>(V)))
        if (!fitsAnyShape(*Operand))
          Members.insert(Operand);
    if (canBeMatrix(V->getType()))
      for (const User *U : V->users())
        if (isOperation(*U))
          Members.insert(U);
  }
}

Shape inGraph(unsigned Rows, unsigned Columns, Layout Order) {
  return Order == Layout::RowMajor ? Shape{Columns, Rows}
                                   : Shape{Rows, Columns};
}

Shape intrinsicShape(const Instruction &Call, Layout Order) {
  unsigned Rows = sizeArgument(Call, 0), Columns = sizeArgument(Call, 1);
  switch (*classify(Call)) {
  case Op::Multiply:
    return inGraph(Rows, sizeArgument(Call, 2), Order);
  case Op::Transpose:
    return inGraph(Columns, Rows, Order);
  default:
    return inGraph(Rows, Columns, Order);
  }
}

/// Whether all matrix operands have the shape of the instruction itself.
bool preservesShape(const Value &V) {
  auto *I = dyn_cast<Instruction>(&V);
  std::optional<Op> Kind = I ? classify(*I) : std::nullopt;
  return Kind == Op::Elementwise || Kind == Op::Phi || Kind == Op::Insert ||
         Kind == Op::Store;
}

/// The first shape that reaches a value stays. Where a user needs another, the
/// graph gets a reshape.
class Propagation {
public:
  explicit Propagation(const Values &Members) : Members(Members) {}

  void offer(const Value *V, Shape S) {
    if (Members.contains(V) && Shapes.try_emplace(V, S).second)
      Shaped.push_back(V);
  }

  void forward() {
    // Offers extend the list, here and below.
    for (unsigned Next = 0; Next < Shaped.size();)
      offerToUsers(Shaped[Next++]);
  }

  ShapeMap finish(Layout Order) {
    for (unsigned Next = 0; Next < Shaped.size();) {
      const Value *V = Shaped[Next++];
      offerToUsers(V);
      if (!isOperation(*V))
        continue;
      const auto &I = *cast<Instruction>(V);
      for (auto [Index, Operand] : enumerate(matrixOperands(I)))
        if (auto Needed = operandShape(I, Index, Shapes.at(V), Order))
          offer(Operand, *Needed);
    }
    for (const Value *V : Members)
      Shapes.try_emplace(V, Shape{elementCount(vectorTypeOf(*V)), 1});
    return std::move(Shapes);
  }

private:
  void offerToUsers(const Value *V) {
    if (canBeMatrix(V->getType()))
      for (const User *U : V->users())
        if (preservesShape(*U))
          offer(U, Shapes.at(V));
  }

  const Values &Members;
  ShapeMap Shapes;
  std::vector<const Value *> Shaped;
};

} // namespace

std::optional<Shape> operandShape(const Instruction &I, unsigned Index,
                                  Shape Own, Layout Order) {
  if (preservesShape(I))
    return Own;
  if (classify(I) == Op::Transpose)
    return Own.transposed();
  if (classify(I) == Op::Multiply)
    return inGraph(sizeArgument(I, Index), sizeArgument(I, Index + 1), Order);
  return std::nullopt;
}

bool usesAmx(const Function &F) {
  return any_of(instructions(F), [](const Instruction &I) {
    auto *Call = dyn_cast<IntrinsicInst>(&I);
    return I.getType()->isX86_AMXTy() ||
           (Call &&
            Call->getCalledFunction()->getName().starts_with("llvm.x86.tile"));
  });
}

bool hasMatrixCode(const Function &F) { return !findSeeds(F).empty(); }

ShapeMap findMatrices(const Function &F, Layout Order, bool AllVectors) {
  Values Members = findSeeds(F, AllVectors);
  addConnected(Members);
  Propagation Spread(Members);
  for (const Value *V : Members)
    if (isMatrixIntrinsic(*V))
      Spread.offer(V, intrinsicShape(*cast<Instruction>(V), Order));
  // A producer knows better than a consumer, so all forward steps come first.
  Spread.forward();
  return Spread.finish(Order);
}

ShapeMap findDeclaredMatrices(const Function &F, Layout Order,
                              const SourceInfo &Source, const ShapeMap &Found) {
  if (!F.getSubprogram())
    return ShapeMap();
  Values Members;
  Propagation Spread(Members);
  auto Consider = [&](const Value &V) {
    if (Found.contains(&V) || fitsAnyShape(V))
      return;
    if (std::optional<Shape> Declared = Source.declaredShape(V)) {
      Members.insert(&V);
      Spread.offer(&V, inGraph(Declared->Rows, Declared->Columns, Order));
    }
  };
  for_each(F.args(), Consider);
  for_each(instructions(F), Consider);
  addConnected(Members);
  return Spread.finish(Order);
}

} // namespace matlens
