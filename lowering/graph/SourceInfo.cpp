#include "lowering/graph/SourceInfo.h"

#include "lowering/graph/Operations.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/BinaryFormat/Dwarf.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"

using namespace llvm;

namespace matlens {
namespace {

/// How many loaded pointers a name follows, as in `a->b->c`.
constexpr unsigned MaxIndirections = 4;

const DIType *stripAliases(const DIType *Ty) {
  while (auto *Derived = dyn_cast_or_null<DIDerivedType>(Ty)) {
    if (!is_contained({dwarf::DW_TAG_typedef, dwarf::DW_TAG_const_type,
                       dwarf::DW_TAG_volatile_type,
                       dwarf::DW_TAG_restrict_type},
                      Derived->getTag()))
      break;
    Ty = Derived->getBaseType();
  }
  return Ty;
}

const DIType *pointee(const DIType *Ty) {
  auto *Pointer = dyn_cast_or_null<DIDerivedType>(stripAliases(Ty));
  return Pointer ? Pointer->getBaseType() : nullptr;
}

/// Clang describes a matrix as an array of [columns][rows] scalars.
std::optional<Shape> matrixShape(const DIType *Ty) {
  auto *Array = dyn_cast_or_null<DICompositeType>(stripAliases(Ty));
  if (!Array || Array->getTag() != dwarf::DW_TAG_array_type ||
      Array->getElements().size() != 2 ||
      !isa_and_nonnull<DIBasicType>(stripAliases(Array->getBaseType())))
    return std::nullopt;
  auto Extent = [&](unsigned Index) -> unsigned {
    auto *Range = dyn_cast_or_null<DISubrange>(Array->getElements()[Index]);
    auto *Count =
        Range ? dyn_cast_if_present<ConstantInt *>(Range->getCount()) : nullptr;
    return Count ? Count->getZExtValue() : 0;
  };
  return Shape{Extent(1), Extent(0)};
}

const DIDerivedType *memberAt(const DICompositeType &Record, int64_t Bit) {
  for (const DINode *Element : Record.getElements()) {
    auto *Member = dyn_cast_or_null<DIDerivedType>(Element);
    if (!Member || Member->isStaticMember() ||
        !is_contained({dwarf::DW_TAG_member, dwarf::DW_TAG_inheritance},
                      Member->getTag()))
      continue;
    const DIType *Ty = stripAliases(Member->getBaseType());
    if (Ty && Bit - Member->getOffsetInBits() < Ty->getSizeInBits())
      return Member;
  }
  return nullptr;
}

/// Steps into arrays and records until it meets a matrix or a scalar.
void descend(SourceInfo::Object &Into, int64_t Bit) {
  while (auto *Outer =
             dyn_cast_or_null<DICompositeType>(stripAliases(Into.Type))) {
    if (matrixShape(Outer))
      return;
    if (int64_t Size = Outer->getSizeInBits())
      Bit = mod(Bit, Size);
    if (Outer->getTag() == dwarf::DW_TAG_array_type) {
      Into.Type = Outer->getBaseType();
      continue;
    }
    const DIDerivedType *Member = memberAt(*Outer, Bit);
    Into.Type = Member ? Member->getBaseType() : nullptr;
    if (!Member)
      return;
    Bit -= Member->getOffsetInBits();
    // The only member of a wrapper class adds nothing to the name.
    if (!Member->getName().empty() &&
        Member->getSizeInBits() != Outer->getSizeInBits())
      Into.Name += ("." + Member->getName()).str();
  }
}

} // namespace

SourceInfo::SourceInfo(const Function &F) : F(F) {
  for (const Instruction &I : instructions(F))
    for (DbgVariableRecord &Record : filterDbgVars(I.getDbgRecordRange())) {
      if (Record.hasArgList() || Record.getExpression()->getNumElements() != 0)
        continue;
      bool Inlined = Record.getDebugLoc().getInlinedAt();
      note(Record.getValue(),
           {Record.getVariable(), Record.isDbgDeclare(), Inlined});
      if (Record.isDbgAssign())
        note(Record.getAddress(), {Record.getVariable(), true, Inlined});
    }
}

/// The function's own variables name a value better than a callee's do.
void SourceInfo::note(const Value *V, Variable Found) {
  if (!V || isa<Constant>(V))
    return;
  auto [Known, IsNew] = Variables.try_emplace(V, Found);
  if (!IsNew && Known->second.Inlined && !Found.Inlined)
    Known->second = Found;
}

std::string SourceInfo::nameOf(const Value &V) const {
  Variable Found = Variables.lookup(&V);
  if (Found.Declared && !Found.Declared->getName().empty() &&
      (!Found.Inlined || V.getType()->isPointerTy()))
    return Found.Declared->getName().str();
  if (isa<GlobalValue>(V))
    return demangle(V.getName());
  auto *Parameter = dyn_cast<Argument>(&V);
  if (Parameter && V.hasName())
    return V.getName().str();
  if (Parameter) {
    // Unoptimized code declares the stack slot that it is copied to.
    for (const User *U : V.users())
      if (auto *Spill = dyn_cast<StoreInst>(U))
        if (Variable Slot = Variables.lookup(Spill->getPointerOperand());
            Slot.IsAddress && Slot.Declared->isParameter())
          return Slot.Declared->getName().str();
    return std::to_string(Parameter->getArgNo());
  }
  // In compiled code, the IR's names of instructions are the compiler's own.
  return F.getSubprogram() ? "" : V.getName().str();
}

SourceInfo::Object SourceInfo::wholeObject(const Value &Base,
                                           unsigned Depth) const {
  Object Whole{nameOf(Base), isa<AllocaInst>(Base)};
  if (Variable Found = Variables.lookup(&Base); Found.Declared) {
    const DIType *Ty = Found.Declared->getType();
    Whole.Type = Found.IsAddress ? Ty : pointee(Ty);
  } else if (auto *Global = dyn_cast<GlobalVariable>(&Base)) {
    SmallVector<DIGlobalVariableExpression *, 1> Declared;
    Global->getDebugInfo(Declared);
    if (!Declared.empty())
      Whole = {Declared[0]->getVariable()->getName().str(), false,
               Declared[0]->getVariable()->getType()};
  } else if (auto *Load = dyn_cast<LoadInst>(&Base);
             Load && Whole.Name.empty() && Depth < MaxIndirections) {
    Object Holder = objectAt(*Load->getPointerOperand(), Depth + 1);
    Whole = {Holder.Name, false, pointee(Holder.Type)};
  }
  if (Whole.Name.empty())
    Whole.Name = "tmp";
  return Whole;
}

SourceInfo::Object SourceInfo::objectAt(const Value &Pointer,
                                        unsigned Depth) const {
  // Variable offsets are left out: they step over whole array elements.
  const DataLayout &DL = F.getDataLayout();
  const Value *Base = Pointer.stripPointerCasts();
  int64_t Bytes = 0;
  while (auto *Step = dyn_cast<GEPOperator>(Base)) {
    APInt Fixed(DL.getIndexTypeSizeInBits(Step->getType()), 0);
    SmallMapVector<Value *, APInt, 4> Scaled;
    if (Step->collectOffset(DL, Fixed.getBitWidth(), Scaled, Fixed))
      Bytes += Fixed.sextOrTrunc(32).getSExtValue();
    Base = Step->getPointerOperand()->stripPointerCasts();
  }
  if (isa<PHINode>(Base))
    Base = getUnderlyingObjectAggressive(Base);
  Object Found = wholeObject(*Base, Depth);
  descend(Found, Bytes * 8);
  return Found;
}

std::optional<Shape> SourceInfo::declaredShapeAt(const Value &Pointer) const {
  return matrixShape(objectAt(Pointer).Type);
}

std::optional<Shape> SourceInfo::declaredShape(const Value &V) const {
  const Value *Pointer = getLoadStorePointerOperand(&V);
  Type *Ty = Pointer ? getLoadStoreType(&V) : V.getType();
  if (!F.getSubprogram() || !canBeMatrix(Ty))
    return std::nullopt;
  std::optional<Shape> Declared;
  if (Variable Found = Variables.lookup(&V); Found.Declared) {
    Object Held{.Type = Found.Declared->getType()};
    descend(Held, 0);
    Declared = matrixShape(Held.Type);
  }
  if (!Declared && Pointer)
    Declared = declaredShapeAt(*Pointer);
  if (Declared && Declared->size() == elementCount(Ty))
    return Declared;
  return std::nullopt;
}

} // namespace matlens
