// A key is the way to an input: `l*@8*@4` is the number 4 bytes into what the
// pointer 8 bytes into `*l` points to.

#include "analyzer/count/walk/Inputs.h"

#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace matlens::walk {

/// The Itanium ABI's mark on the flag of a static local.
static constexpr StringLiteral GuardPrefix = "_ZGV";

const SourceInfo &Inputs::sourceOf(const Function &F) {
  return Sources.try_emplace(&F, F).first->second;
}

ObjectId Inputs::objectWithKey(const std::string &Key) {
  if (Key.empty() || ObjectsByKey.try_emplace(Key, Objects.size()).second) {
    Objects.push_back({Key});
    return Objects.size() - 1;
  }
  return ObjectsByKey[Key];
}

const SourceInfo::Object &Inputs::declared(ObjectId Id) {
  Object &Own = Objects[Id];
  if (Own.Declared)
    return *Own.Declared;
  if (auto *Global = dyn_cast_or_null<GlobalVariable>(Own.Origin))
    return Own.Declared.emplace(SourceInfo::objectOf(*Global));
  if (auto *Local = dyn_cast_or_null<AllocaInst>(Own.Origin))
    return Own.Declared.emplace(
        sourceOf(*Local->getFunction()).wholeObject(*Local));
  return Own.Declared.emplace();
}

InputId Inputs::add(std::string Key, const SourceInfo::Member &Spelled,
                    Format As) {
  if (!Key.empty() && !InputsByKey.try_emplace(Key, All.size()).second)
    return InputsByKey[Key];
  Input &New = All.emplace_back(Input{std::move(Key), Spelled.Element, As});
  InputId Id = All.size() - 1;
  if (As.Is == Format::Pointer) {
    New.Target = objectWithKey(New.Key.empty() ? "" : New.Key + "*");
    Objects[New.Target].Pointer = Id;
    Objects[New.Target].Declared = Spelled.pointee();
  }
  if (auto Made = Known.Made.find(New.Key); Made != Known.Made.end())
    New.Chosen = Made->second;
  for (const std::string &Name :
       {Spelled.Element, Spelled.Element + "[0]", Spelled.Name}) {
    auto Given = Known.Given.find(Name);
    // The name of a pointer to an integer means the integer.
    if (Given == Known.Given.end() || New.IsGiven ||
        (As.Is == Format::Pointer &&
         (Given->second != 0 || Spelled.pointsToInteger())))
      continue;
    New.Chosen = Choice{Role::Flag, Given->second};
    New.IsGiven = true;
    New.GivenAs = Name;
  }
  return Id;
}

Scalar Inputs::valueOf(InputId Id, int64_t Offset) {
  const Input &Own = All[Id];
  const std::optional<Choice> &Chosen =
      Own.Chosen ? Own.Chosen : All[Own.Family].Chosen;
  if (Own.As.Is == Format::Pointer) {
    if (Chosen && Chosen->As == Role::Range)
      return Scalar::of(Chosen->Value * Chosen->Unit,
                        objectWithKey(Chosen->Object));
    return Scalar::of(0, Chosen && Chosen->Value == 0 ? 0 : Own.Target);
  }
  if (Own.High) {
    Scalar Low = valueOf(Own.Low), High = valueOf(Own.High);
    if (!Low.IsKnown || !High.IsKnown)
      return Scalar::unknown({.Raises = Id, .How = Cause::Packs});
    return Scalar::of(Make_64(High.Number, Low.Number));
  }
  if (!Chosen)
    return Scalar::unknown({.Raises = Id});
  int64_t Number = Chosen->Value;
  if (Chosen->As == Role::Offsets)
    Number *= Offset / Own.As.bytes();
  if (Own.As.Is == Format::Real)
    Number = Own.As.Bits == 32 ? bit_cast<int32_t>(float(Number))
                               : bit_cast<int64_t>(double(Number));
  return Scalar::of(SignExtend64(Number, Own.As.Bits));
}

Scalar Inputs::parameter(const Argument &A, unsigned Lane, Format As) {
  const SourceInfo &Source = sourceOf(*A.getParent());
  if (std::optional<SourceInfo::Piece> Part = Source.pieceIn(A)) {
    ObjectId Whole = objectWithKey(Part->Whole.Name + "&");
    Objects[Whole].Declared = Part->Whole;
    return initial({Whole, Part->Offset + Lane * As.bytes()}, As);
  }
  std::string Name = Source.nameOf(A);
  if (!A.getType()->isIntOrPtrTy() && !A.getType()->isFloatingPointTy())
    return opaque(&A, Lane, As, 0);
  InputId Id = add(Name, {{Name, false, Source.typeOf(A)}, Name}, As);
  if (ObjectId Target = All[Id].Target) {
    Object &Own = Objects[Target];
    Own.Declared = Source.wholeObject(A);
    Own.Alignment = A.getParamAlign().valueOrOne().value();
  }
  return valueOf(Id);
}

Scalar Inputs::constant(const Constant &C) {
  if (auto *Number = dyn_cast<ConstantInt>(&C);
      Number && Number->getBitWidth() <= 64)
    return Scalar::of(Number->getSExtValue());
  if (auto *Number = dyn_cast<ConstantFP>(&C))
    return Scalar::of(
        Number->getValue().bitcastToAPInt().sextOrTrunc(64).getSExtValue());
  if (C.isNullValue())
    return Scalar::of(0);
  if (auto *Cast = dyn_cast<ConstantExpr>(&C); Cast && Cast->isCast())
    return constant(*Cast->getOperand(0));
  auto *Global = dyn_cast<GlobalValue>(C.stripInBoundsOffsets());
  const GlobalObject *Named = Global ? Global->getAliaseeObject() : nullptr;
  if (!Named)
    return {};
  const DataLayout &DL = Named->getDataLayout();
  APInt Offset(DL.getIndexTypeSizeInBits(C.getType()), 0);
  C.stripAndAccumulateConstantOffsets(DL, Offset, /*AllowNonInbounds=*/true);
  std::string File =
      Named->hasLocalLinkage() ? Named->getParent()->getSourceFileName() : "";
  ObjectId Id = objectWithKey(
      Named->hasName()
          ? File + "::" + Named->getName().str()
          : formatv("{0}", static_cast<const void *>(Named)).str());
  Object &Own = Objects[Id];
  if (!Own.Origin || !Named->isDeclaration())
    Own.Origin = Named;
  if (auto *Variable = dyn_cast<GlobalVariable>(Named);
      Variable && Variable->getValueType()->isSized()) {
    Own.Bytes = DL.getTypeAllocSize(Variable->getValueType());
    Own.Alignment = Variable->getAlign().valueOrOne().value();
  }
  return Scalar::of(Offset.getSExtValue(), Id);
}

ObjectId Inputs::allocation(const Instruction &I, unsigned Context) {
  auto [Entry, IsNew] = Allocations.try_emplace({&I, Context});
  if (!IsNew)
    return Entry->second;
  auto *Local = dyn_cast<AllocaInst>(&I);
  Entry->second = objectWithKey(
      Local && Local->hasName()
          ? (I.getFunction()->getName() + "::" + I.getName()).str()
          : "");
  Object &Own = Objects[Entry->second];
  Own.Origin = &I;
  Own.Alignment = I.getType()->isPointerTy()
                      ? I.getPointerAlignment(I.getDataLayout()).value()
                      : 1;
  if (std::optional<TypeSize> Size =
          Local ? Local->getAllocationSize(I.getDataLayout()) : std::nullopt)
    Own.Bytes = Size->isScalable() ? 0 : Size->getFixedValue();
  return Entry->second;
}

InputId Inputs::inputAt(Address At, Format As) {
  std::tuple Place(At.Object, At.Offset, As.Is * 256U + As.Bits);
  if (InputId Found = InMemory.lookup(Place))
    return Found;
  SourceInfo::Member Spelled = declared(At.Object).memberAt(At.Offset);
  const std::string &Holder = Objects[At.Object].Key;
  auto KeyFor = [&](const std::string &Part) {
    return Holder.empty() ? ""
                          : formatv("{0}{1}/{2}", Holder, Part, +As.Bits).str();
  };
  if (Spelled.isPointer())
    As.Is = Format::Pointer;
  bool HoldsTwo = As.Is == Format::Integer && As.Bits == 64 &&
                  Spelled.bits() != 0 && Spelled.bits() <= 32;
  InputId Id = add(KeyFor(formatv("@{0}{1}", At.Offset,
                                  As.Is == Format::Pointer ? "p" : "")),
                   HoldsTwo ? SourceInfo::Member() : Spelled, As);
  if (HoldsTwo) {
    All[Id].Low = inputAt(At, {.Bits = 32});
    All[Id].High = inputAt({At.Object, At.Offset + 4}, {.Bits = 32});
  } else if (As.Is == Format::Integer) {
    Spelled.Element = Spelled.Name;
    InputId &Family = Opaque[{&Objects[At.Object], hash_value(Spelled.Name)}];
    if (!Family)
      Family = add(KeyFor("[]" + Spelled.Name), Spelled, As);
    All[Id].Family = Family;
    All[Family].IsFamily = true;
  }
  return InMemory[Place] = Id;
}

std::optional<Scalar> Inputs::fromInitializer(Address At, Format As) {
  auto *Global = dyn_cast_or_null<GlobalVariable>(Objects[At.Object].Origin);
  // Statics are set up on the way, so that their values are known.
  if (Global && Global->getName().starts_with(GuardPrefix))
    return Scalar::of(0);
  if (!Global || !Global->isConstant() || !Global->hasDefinitiveInitializer())
    return std::nullopt;
  LLVMContext &Context = Global->getContext();
  Type *Ty = As.Is == Format::Pointer
                 ? static_cast<Type *>(PointerType::getUnqual(Context))
                 : IntegerType::get(Context, As.Bits);
  Constant *Found = ConstantFoldLoadFromConst(
      const_cast<Constant *>(Global->getInitializer()), Ty,
      APInt(64, At.Offset, /*isSigned=*/true), Global->getDataLayout());
  return Found ? constant(*Found) : Scalar();
}

Scalar Inputs::initial(Address At, Format As, unsigned FreshAt,
                       const void *Reader) {
  if (std::optional<Scalar> Fixed = fromInitializer(At, As))
    return *Fixed;
  if (FreshAt && As.Is == Format::Pointer) {
    if (InputId &Id = Opaque[{Reader, 0}]; !Id) {
      SourceInfo::Member Spelled = declared(At.Object).memberAt(At.Offset);
      Spelled.Element = Spelled.Name;
      Id = add("", Spelled, As);
    }
    return opaque(Reader, 0, As, FreshAt);
  }
  InputId Id = inputAt(At, As);
  Scalar Out = valueOf(Id, At.Offset);
  if (FreshAt && !Out.IsKnown)
    Out.Why = {.Raises = All[Id].Family, .FreshAt = FreshAt};
  return Out;
}

Scalar Inputs::opaque(const void *Where, unsigned Part, Format As,
                      unsigned FreshAt, StringRef Name) {
  InputId &Id = Opaque[{Where, Part}];
  if (!Id)
    Id = add(Name.str(), {{Name.str()}, Name.str()}, As);
  Scalar Out = valueOf(Id);
  if (!Out.IsKnown || As.Is == Format::Pointer)
    Out.Why.FreshAt = FreshAt;
  return Out;
}

std::optional<int64_t> Inputs::roomAt(Address At) {
  if (std::optional<int64_t> Room =
          declared(At.Object).memberAt(At.Offset).BytesToArrayEnd)
    return Room;
  uint64_t Bytes = Objects[At.Object].Bytes;
  if (At.Offset >= 0 && uint64_t(At.Offset) < Bytes)
    return Bytes - At.Offset;
  return std::nullopt;
}

int64_t Inputs::elementBytes(ObjectId Id) {
  return std::max<int64_t>(declared(Id).bits() / 8, 1);
}

} // namespace matlens::walk
