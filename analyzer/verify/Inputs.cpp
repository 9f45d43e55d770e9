#include "analyzer/verify/Inputs.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace matlens::run {

static Type *firstVectorElement(const Module &M) {
  for (const Function &F : M)
    for (const Instruction &I : instructions(F))
      if (isa<LoadInst, CallInst>(I) && I.getType()->isVectorTy() &&
          I.getType()->getScalarSizeInBits() >= 8 &&
          I.getType()->getScalarSizeInBits() % 8 == 0)
        return I.getType()->getScalarType();
  return Type::getInt8Ty(M.getContext());
}

/// Whether the function passes on a pointer that it was given as `noalias`,
/// which overlapping arguments could make a false promise.
static bool promisesNoAlias(const Module &M) {
  for (const Function &F : M)
    for (const Instruction &I : instructions(F))
      if (auto *Call = dyn_cast<CallInst>(&I);
          Call && F.getName() != EntryName &&
          !Call->getCalledFunction()->isDeclaration())
        for (const Use &U : Call->args())
          if (Call->paramHasAttr(U.getOperandNo(), Attribute::NoAlias) &&
              !isa<AllocaInst>(getUnderlyingObject(U)))
            return true;
  return false;
}

Inputs::Inputs(const Harness &H, Memory &Mem, uint64_t Seed)
    : H(H), Mem(Mem), Random(Seed), Steering(findSteeringValues(*H.Program)),
      Related(findRelations(*H.Program)), Usual(firstVectorElement(*H.Program)),
      MayOverlap(!promisesNoAlias(*H.Program)) {}

void Inputs::beginCase(unsigned Number) {
  // The periods have no common factor, so every pairing comes up.
  static constexpr std::array Styles = {
      Style::Whole,     Style::Fractions, Style::Extremes, Style::Signs,
      Style::Fractions, Style::Zeros,     Style::Positive};
  static constexpr std::array Overlaps = {Overlap::None, Overlap::Equal,
                                          Overlap::Partial, Overlap::None,
                                          Overlap::Partial};
  Data = Styles[Number % Styles.size()];
  Sharing = MayOverlap && HasFinishedCase ? Overlaps[Number % Overlaps.size()]
                                          : Overlap::None;
  Where = std::array{Placement::BarelyAligned, Placement::AboveGuard,
                     Placement::BelowGuard}[Number % 3];
  KeepInitializers = Number % 4 == 0;
  Rarity = 4 << below(7);
  Reach = std::array{4, 12, 24, 40}[below(4)] << std::min(Widenings / 12, 4U);
  Step = Reach > 16 && below(3) == 0 ? 8 << below(2) : 1;
  WideStrides = below(2);
  IsConsistent = Number % 8 != 5;
  DrewBound = Explores = false;
  Agreed.clear();
  Awaited.clear();
  LongBound.reset();
  Shareable.clear();
  Arrangement.clear();
  Integers.clear();

  Mem.clear();
  for (const Global &G : H.Globals) {
    Buffer &B = *Mem.add(Buffer::Global, G.Name);
    B.Pointers[0].Address = B.Bounds.Begin = G.Address;
    Type *Ty = G.Variable->getValueType();
    const DataLayout &DL = H.Program->getDataLayout();
    // An external array may be declared without its size.
    if (uint64_t Bytes = Ty->isSized() ? DL.getTypeAllocSize(Ty) : 0)
      B.Bounds.End = std::min(B.Bounds.End, G.Address + Bytes);
  }
}

void Inputs::lengthen(unsigned Bound, uint64_t Size) {
  explore();
  Explores = false;
  LongBound = Bound;
  Reach = Size + below(4);
  Step = 1;
  Data = Style::Tame;
}

void Inputs::explore() {
  Explores = WideStrides = IsConsistent = true;
  Reach = 24;
  Step = below(3) ? 1 : 8;
  Data = std::array{Style::Tame, Style::Positive, Style::Whole}[below(3)];
  Sharing = Overlap::None;
}

bool Inputs::noteRunaway() {
  AvoidsZero |= DrewBound;
  Widenings = 0;
  return DrewBound;
}

void Inputs::endCase() {
  HasFinishedCase = true;
  for (const Buffer &B : Mem.Buffers)
    if (Facts *F = factsOf(B); F && !B.Touched.empty()) {
      F->Begin = B.Touched.Begin - B.Pointers[0].Address;
      F->End = B.Touched.End - B.Pointers[0].Address;
    }
}

void Inputs::noteResult(bool HasAny) {
  Widenings = HasAny ? std::max(Widenings, 1U) - 1 : Widenings + 1;
}

/// Null if an access to B cannot be put down to one drawn pointer.
Inputs::Facts *Inputs::factsOf(const Buffer &B) {
  if (B.What != Buffer::Pointee || B.Pointers.size() != 1)
    return nullptr;
  return &Known[B.Pointers[0].Name];
}

void Inputs::noteAccess(Buffer &B, const Type *Element, bool Writes) {
  if (Facts *F = factsOf(B)) {
    F->ElementBytes = divideCeil(widthOf(Element), 8);
    F->IsWritten |= Writes;
  }
}

void Inputs::noteMisaligned(Buffer &B, uint64_t Address, Align Needed) {
  if (Facts *F = factsOf(B); F && Needed.value() >= F->Alignment) {
    F->Alignment = Needed.value();
    F->Residue = (B.Pointers[0].Address - Address) % Needed.value();
  }
}

APInt Inputs::drawInteger(unsigned Width) {
  auto Small = [&](int64_t Least, int64_t Most) {
    return APInt(Width, Least + below(Most - Least + 1), /*isSigned=*/true,
                 /*implicitTrunc=*/true);
  };
  switch (Data) {
  case Style::Whole:
  case Style::Tame:
    return Small(-9, 9);
  case Style::Signs:
    return Small(-1, 1);
  case Style::Positive:
    return Small(1, 3);
  case Style::Zeros:
    return Small(-100, 100);
  case Style::Fractions:
    return APInt(BoundedValue::MaxWidth, {Random(), Random()}).trunc(Width);
  case Style::Extremes:
    if (below(Rarity) != 0)
      return Small(-9, 9);
    return std::array{APInt::getSignedMinValue(Width),
                      APInt::getSignedMaxValue(Width),
                      APInt::getAllOnes(Width)}[below(3)];
  }
  llvm_unreachable("unknown style");
}

APFloat Inputs::drawFloat(const fltSemantics &Format) {
  bool Negative = Data != Style::Positive && below(2);
  auto Number = [&](double Size) {
    APFloat F(Negative ? -Size : Size);
    bool Inexact = false;
    F.convert(Format, APFloat::rmNearestTiesToEven, &Inexact);
    return F;
  };
  auto Denormal = [&] {
    return APFloat::getSmallest(Format, Negative) *
           APFloat(Format, 1 + below(99));
  };
  switch (Data) {
  case Style::Whole:
    return Number(below(10));
  case Style::Signs:
    return Number(below(3) == 0);
  case Style::Positive:
    // Every term shows, and yet a long sum of bfloats is exact.
    return Number(below(5) ? 1 : 2);
  case Style::Zeros:
    // Mostly zeros, or a denormal would vanish in every sum.
    if (below(Rarity) < 2)
      return below(2) ? Denormal() : Number(1);
    return Number(0);
  case Style::Extremes:
    if (below(Rarity) == 0)
      return std::array{APFloat::getInf(Format, Negative),
                        APFloat::getQNaN(Format, Negative),
                        APFloat::getLargest(Format, Negative),
                        APFloat::getSmallestNormalized(Format, Negative),
                        Denormal(),
                        Number(0)}[below(6)];
    [[fallthrough]];
  case Style::Fractions:
  case Style::Tame:
    return Number(std::ldexp(Random() >> 11, -52));
  }
  llvm_unreachable("unknown style");
}

uint64_t Inputs::drawSteering(const Instruction &Reader, Range R) {
  uint64_t Value =
      below(8) ? alignTo(R.Least + below(Reach + 1), Step) : R.Least;
  if (R.IsBound) {
    unsigned Which = find(Bounds, &Reader) - Bounds.begin();
    if (Which == Bounds.size())
      Bounds.push_back(&Reader);
    DrewBound = true;
    if (LongBound)
      Value = Which == LongBound ? Reach : 17 - Which % 3 * 3;
    else if (Explores)
      Value = alignTo(R.Least + 7 + below(Reach - 6), Step);
    else if (Value == 0 && AvoidsZero)
      Value = Step;
  } else if (auto Tested = Related.Landmarks.find(&Reader);
             Tested != Related.Landmarks.end() && below(2)) {
    Value = Tested->second[below(Tested->second.size())];
  } else if (WideStrides && !Bounds.empty()) {
    Value = alignTo(std::max(R.Least, Reach) + below(4), Step);
  }
  if (Value > R.Most && R.Least <= R.Most)
    return R.Least + below(R.Most - R.Least + 1);
  return Value;
}

uint64_t Inputs::drawRelated(const Instruction &Reader, Range R) {
  if (unsigned Bits = Related.FieldBits.lookup(&Reader)) {
    uint64_t Fields = 0, Same = drawSteering(Reader, R);
    for (unsigned First = 0; First < 64; First += Bits)
      Fields |= (below(2) ? Same : drawSteering(Reader, R)) << First;
    return Fields;
  }
  if (!IsConsistent || !Related.Equal.contains(&Reader))
    return drawSteering(Reader, R);
  const Instruction *Leader = Related.Equal.getLeaderValue(&Reader);
  if (!Agreed.contains(Leader)) {
    for (const Instruction *Other : Related.Equal.members(Leader))
      R.IsBound |= Steering.lookup(Other).IsBound;
    Agreed[Leader] = drawSteering(*Leader, R);
  }
  return Agreed[Leader];
}

/// Whichever of the two is read first decides both.
BoundedValue Inputs::drawOfPair(const Instruction &Reader,
                                const Relations::PointerPair &Pair,
                                const std::string &Name,
                                const Argument *Parameter) {
  if (auto Ready = Awaited.find(&Reader); Ready != Awaited.end()) {
    BoundedValue Own = Ready->second;
    Awaited.erase(Ready);
    return Own;
  }
  BoundedValue Begin = drawPointer(Name, Parameter), End = Begin;
  End.Words[0] +=
      Pair.ElementBytes * drawSteering(*Pair.End, {.IsBound = true});
  bool IsBegin = &Reader == Pair.Begin;
  Awaited[IsBegin ? Pair.End : Pair.Begin] = IsBegin ? End : Begin;
  return IsBegin ? Begin : End;
}

uint64_t Inputs::placeApart(uint64_t Origin, const Facts &F) {
  if (Where == Placement::AboveGuard)
    return F.roundDown(Origin - F.Begin + F.Alignment - 1);
  if (Where == Placement::BelowGuard)
    return F.roundDown(Origin - F.End + alignTo(F.End - F.Begin, 1 << 16));
  return Origin + F.Residue + F.Alignment * (1 + 2 * below(4));
}

uint64_t Inputs::placeOver(const Pointer &Other, const Facts &F) {
  if (Sharing == Overlap::Equal)
    return F.roundDown(Other.Address);
  const Facts &Under = Known[Other.Name];
  int64_t Size = F.ElementBytes;
  // At these offsets the two share one element, where overlap checks go wrong.
  int64_t Lowest = Under.Begin - F.End + Size;
  int64_t Highest = std::max(Lowest, Under.End - F.Begin - Size);
  int64_t Any = Lowest + below((Highest - Lowest) / Size + 1) * Size;
  return F.roundDown(Other.Address + std::array{Lowest, Highest, Size, -Size,
                                                Any, Any}[below(6)]);
}

BoundedValue Inputs::drawPointer(const std::string &Name,
                                 const Argument *Parameter) {
  Facts &F = Known[Name];
  uint64_t Promised = 0;
  bool Alone = F.Steers || F.Begin == F.End;
  if (Parameter) {
    uint64_t Alignment = Parameter->getParamAlign().valueOrOne().value();
    if (Alignment > F.Alignment) {
      F.Alignment = Alignment;
      F.Residue = 0;
    }
    Promised = std::max(
        Parameter->getDereferenceableBytes(),
        Parameter->getPassPointeeByValueCopySize(H.Program->getDataLayout()));
    Alone |=
        Parameter->hasNoAliasAttr() || Parameter->hasPointeeInMemoryValueAttr();
  }

  Buffer *B = nullptr;
  Pointer P{Name, 0, F.IsWritten};
  if (Sharing != Overlap::None && !Alone && !Shareable.empty() && below(4)) {
    const Pointer &Other = Shareable[below(Shareable.size())];
    P.Address = placeOver(Other, F);
    B = Mem.find(Other.Address);
    B->Pointers.push_back(P);
    int64_t Offset = P.Address - Other.Address;
    Arrangement.push_back(Name + " = " + Other.Name);
    if (Offset)
      Arrangement.back() +=
          formatv(" {0} {1} bytes", Offset < 0 ? '-' : '+', std::abs(Offset));
  } else {
    B = Mem.add(Buffer::Pointee, Name);
    if (!B)
      return UnknownValue;
    P.Address = placeApart(B->Pointers[0].Address, F);
    B->Pointers[0] = P;
    B->IsByValue = Parameter && Parameter->hasByValAttr();
  }
  Span Readable{P.Address, P.Address + Promised};
  if (!B->Bounds.contains(Readable))
    return UnknownValue;
  if (Promised)
    for (Cell &C : B->touch(Readable))
      C.Readable = true;
  if (!Alone)
    Shareable.push_back(P);
  return {.Words = {P.Address}};
}

BoundedValue Inputs::draw(const Instruction &Reader, Buffer &B,
                          uint64_t Address, Type *Element) {
  if (B.What == Buffer::Stack)
    return UnknownValue;
  const Argument *Parameter = nullptr;
  if (B.What == Buffer::Global) {
    const Global &G = H.Globals[Mem.slotOf(Address)];
    const DataLayout &DL = H.Program->getDataLayout();
    if (G.Variable->hasInitializer() &&
        (KeepInitializers || G.Variable->isConstant()))
      return valueOf(
          ConstantFoldLoadFromConst(G.Variable->getInitializer(), Element,
                                    APInt(64, Address - G.Address), DL),
          DL);
    if (G.Parameter && G.Parameter->getType() == Element)
      Parameter = G.Parameter;
  }
  if (Element->isFloatingPointTy())
    return valueOf(drawFloat(Element->getFltSemantics()).bitcastToAPInt());

  auto Steers = Steering.find(&Reader);
  if (Element->isIntegerTy() && Steers == Steering.end())
    return valueOf(drawInteger(widthOf(Element)));
  if (Facts *F = factsOf(B); F && !Reader.getType()->isVectorTy())
    F->Steers = true;
  if (Element->isPointerTy()) {
    std::string Name = Parameter ? B.Pointers[0].Name
                                 : "the pointer at " + B.describe(Address, 0);
    auto Pair = Related.Pairs.find(&Reader);
    if (Pair == Related.Pairs.end())
      return drawPointer(Name, Parameter);
    return drawOfPair(Reader, Pair->second, Name, Parameter);
  }

  APInt Value(widthOf(Element), drawRelated(Reader, Steers->second),
              /*isSigned=*/false, /*implicitTrunc=*/true);
  if (Parameter)
    Integers.push_back(B.Pointers[0].Name + " = " +
                       toString(Value, 10, /*Signed=*/false));
  return valueOf(Value);
}

std::string Inputs::describeCase() const {
  std::vector<std::string> Parts = Arrangement;
  if (Parts.empty())
    Parts.emplace_back("no overlap");
  append_range(Parts, Integers);
  return join(Parts, ", ");
}

} // namespace matlens::run
