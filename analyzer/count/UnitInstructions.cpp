#include "analyzer/count/UnitInstructions.h"

#include "lowering/emit/Builtins.h"
#include "lowering/graph/Operations.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace matlens {
namespace {

constexpr unsigned TileRows = 16, TileBytes = 64;

unsigned constantOr(const Value *V, unsigned Otherwise) {
  auto *Fixed = dyn_cast<ConstantInt>(V);
  return Fixed ? Fixed->getLimitedValue(UINT16_MAX) : Otherwise;
}

/// `llvm.x86.NAME` names tile registers; `llvm.x86.NAME.internal` takes rows
/// and bytes, and for a product the bytes of K, as its first arguments.
std::optional<UnitInstruction> asAmx(const CallInst &Call, StringRef Name) {
  bool HasShape = Name.consume_back(".internal");
  LLVMContext &Context = Call.getContext();
  UnitInstruction U{.Size = {TileRows, TileBytes},
                    .Element = Type::getInt8Ty(Context),
                    .Scale = 1,
                    .Guessed = !HasShape};
  if (Name.starts_with("tileloadd") || Name == "tilestored64") {
    U.Does = Name == "tilestored64" ? U.Store : U.Load;
    U.Pointer = Call.getArgOperand(HasShape ? 2 : 1);
  } else if (Name == "tilezero") {
    U.Does = U.Zero;
    U.Guessed = false;
  } else if (Name.starts_with("tdp") || Name == "tmmultf32ps") {
    U.Does = U.Multiply;
    U.Divisor = 4 * (Name.contains("16") ? 2 : Name.contains("32") ? 4 : 1);
  } else {
    return std::nullopt;
  }
  for (unsigned I : seq(U.Does == U.Multiply ? 3 : 2))
    if (HasShape)
      U.Factors.push_back(Call.getArgOperand(I));
    else
      U.Scale *= I == 0 ? TileRows : TileBytes;
  if (HasShape)
    U.Size = {constantOr(U.Factors[0], TileRows),
              constantOr(U.Factors[1], TileBytes)};
  if (U.Does == U.Multiply) {
    U.Size.Columns /= 4;
    U.Element = Name.ends_with("ps") ? Type::getFloatTy(Context)
                                     : Type::getInt32Ty(Context);
  }
  return U;
}

std::optional<UnitInstruction> asCooperative(const CallInst &Call,
                                             Builtin Which) {
  bool Stores = Which == Builtin::CooperativeStore;
  std::optional<CooperativeType> Tile =
      CooperativeType::of((Stores ? Call.getOperand(1) : &Call)->getType());
  if (!Tile)
    return std::nullopt;
  UnitInstruction U{
      UnitInstruction::Zero, {Tile->Rows, Tile->Columns}, Tile->Element};
  if (Which == Builtin::CooperativeMultiply) {
    std::optional<CooperativeType> Left =
        CooperativeType::of(Call.getOperand(0)->getType());
    U.Does = U.Multiply;
    U.Scale = Left ? uint64_t{U.Size.size()} * Left->Columns : 0;
  } else if (Which != Builtin::CooperativeFill) {
    U.Does = Stores ? U.Store : U.Load;
    U.Pointer = Call.getOperand(0);
    U.Scale = U.Size.size() * U.Element->getScalarSizeInBits() / 8;
  }
  return U;
}

bool carriesTile(const Type *Ty) {
  return Ty->isVectorTy() || Ty->isX86_AMXTy() || CooperativeType::of(Ty);
}

/// These only give a tile another type.
bool isRetyping(const Value &V) {
  auto *Call = dyn_cast<IntrinsicInst>(&V);
  return isa<BitCastInst>(V) ||
         (Call &&
          Call->getCalledFunction()->getName().starts_with("llvm.x86.cast."));
}

SetVector<Instruction *> findConnected(Function &F, unsigned Subgroup) {
  SetVector<Instruction *> Members;
  for (Instruction &I : instructions(F))
    if (asUnitInstruction(I, Subgroup))
      Members.insert(&I);
  auto Consider = [&](Value *V) {
    auto *I = dyn_cast<Instruction>(V);
    if (I && (isa<PHINode, LoadInst, StoreInst>(I) || isRetyping(*I) ||
              classify(*I)))
      Members.insert(I);
  };
  for (unsigned Next = 0; Next < Members.size();) {
    Instruction *I = Members[Next++];
    bool TakesScalars = builtinOf(*I) == Builtin::IntelMma;
    for (Use &Operand : I->operands())
      if (carriesTile(Operand->getType()) ||
          (TakesScalars && isa<LoadInst, PHINode>(Operand)))
        Consider(Operand);
    if (carriesTile(I->getType()) || TakesScalars)
      for_each(I->users(), Consider);
  }
  return Members;
}

} // namespace

std::optional<UnitInstruction> asUnitInstruction(const Instruction &I,
                                                 unsigned Subgroup) {
  auto *Call = dyn_cast<CallInst>(&I);
  if (!Call || !Call->getCalledFunction())
    return std::nullopt;
  if (StringRef Name = Call->getCalledFunction()->getName();
      Name.consume_front("llvm.x86."))
    return asAmx(*Call, Name);
  std::optional<Builtin> Which = builtinOf(I);
  if (!Which || *Which < Builtin::IntelMma || Call->arg_size() < 1)
    return std::nullopt;
  if (Which != Builtin::IntelMma)
    return asCooperative(*Call, *Which);
  Shape Size{elementCount(I.getType()), Subgroup};
  return UnitInstruction{UnitInstruction::Multiply,
                         Size,
                         I.getType()->getScalarType(),
                         nullptr,
                         Size.size(),
                         {Call->getArgOperand(0)}};
}

std::optional<UnitInstruction> tileBehind(const Value &V) {
  if (!isa<PHINode>(V) || V.getType()->getPrimitiveSizeInBits() !=
                              TypeSize::getFixed(8 * TileRows * TileBytes))
    return std::nullopt;
  std::optional<UnitInstruction> Found;
  SetVector<const Instruction *> Sources;
  Sources.insert(cast<Instruction>(&V));
  for (unsigned Next = 0; Next < Sources.size(); ++Next) {
    const Instruction &I = *Sources[Next];
    if (std::optional<UnitInstruction> U = asUnitInstruction(I, 0)) {
      // Only a multiply knows what the bytes of a tile mean.
      if (U->Does == U->Multiply)
        return U;
      Found = U;
    } else if (isa<PHINode>(I) || isRetyping(I)) {
      for (const Value *Operand : I.operand_values())
        if (auto *Source = dyn_cast<Instruction>(Operand))
          Sources.insert(Source);
    }
  }
  return Found;
}

void addHandWritten(Function &F, Graph &G, unsigned Subgroup) {
  SetVector<Instruction *> Members = findConnected(F, Subgroup);
  if (Members.empty())
    return;
  DenseSet<const Instruction *> Counted;
  for (const Node &N : G.Nodes)
    Counted.insert(N.Site);
  DenseMap<const Value *, NodeId> Ids;
  NodeId First = G.size();
  for (BasicBlock *Block : ReversePostOrderTraversal(&F))
    for (Instruction &I : *Block) {
      if (!Members.contains(&I) || isRetyping(I) || Counted.contains(&I))
        continue;
      Type *Ty = isa<StoreInst>(I) ? getLoadStoreType(&I) : I.getType();
      std::optional<UnitInstruction> U =
          isa<PHINode>(I) ? tileBehind(I) : asUnitInstruction(I, Subgroup);
      Shape Size =
          U ? U->Size : Shape{elementCount(Ty), std::max(Subgroup, 1U)};
      Ids[&I] = G.add({.Kind = Op::ByHand,
                       .Size = G.asWritten(Size),
                       .Element = U ? U->Element : Ty->getScalarType(),
                       .Site = &I,
                       .Anchor = &I});
    }
  for (Node &N : drop_begin(G.Nodes, First))
    for (const Value *Operand : N.Site->operand_values()) {
      while (isRetyping(*Operand))
        Operand = cast<Instruction>(Operand)->getOperand(0);
      if (auto Known = Ids.find(Operand); Known != Ids.end())
        N.Operands.push_back(Known->second);
    }
}

} // namespace matlens
