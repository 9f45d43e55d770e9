// Where the operands of a statement come from, and where its results go.

#include "tests/property/Generator.h"

#include "llvm/IR/MatrixBuilder.h"

using namespace llvm;

namespace matlens::property {

unsigned Generator::dimension() {
  unsigned Kind = C.pick(8), Size = 1 + C.pick(MaxDimension);
  if (Kind >= 6)
    return LastDimension;
  if (Kind == 5)
    Size = 1 + Size % 3;
  else if (Kind == 4 && Size >= 4)
    Size = bit_floor(Size);
  return LastDimension = Size;
}

Type *Generator::anyElement() {
  if (oneIn(12))
    return C.among<Type *>({B.getIntNTy(24), B.getInt1Ty(), B.getIntNTy(7),
                            B.getInt128Ty(), Type::getFP128Ty(B.getContext()),
                            Result.IR->getTargetTriple().isX86()
                                ? Type::getX86_FP80Ty(B.getContext())
                                : B.getIntNTy(48)});
  return C.among<Type *>({B.getFloatTy(), B.getInt32Ty(), B.getDoubleTy(),
                          B.getInt8Ty(), B.getInt16Ty(), B.getInt64Ty(),
                          B.getHalfTy(), B.getBFloatTy(), B.getFloatTy(),
                          B.getDoubleTy()});
}

Shape Generator::complete(Shape Wanted) {
  return {Wanted.Rows ? Wanted.Rows : dimension(),
          Wanted.Columns ? Wanted.Columns : dimension(),
          Wanted.Element ? Wanted.Element : UsualElement};
}

Value *Generator::parameter(Type *Ty, const char *Name,
                            std::optional<int64_t> Given) {
  Parameters.push_back(
      {std::make_unique<Argument>(Ty, Name + Twine(Parameters.size())), Given});
  return Parameters.back().Placeholder.get();
}

Constant *Generator::constant(Type *Element, unsigned Choice) {
  static constexpr std::array Floats = {1.0, 2.0,  0.0, -1.0,
                                        0.5, -0.0, 3.0, 0.1};
  static constexpr std::array Integers = {1, 2, 0, -1, 3, -7, 100, 5};
  if (Element->isFloatingPointTy())
    return ConstantFP::get(Element, Floats[Choice % Floats.size()]);
  return ConstantInt::get(Element, Integers[Choice % Integers.size()],
                          /*IsSigned=*/true, /*ImplicitTrunc=*/true);
}

Value *Generator::scalar(Type *Element) {
  unsigned Kind = C.pick(6);
  if (Kind >= 3)
    for (Value *V : reverse(Scalars))
      if (V->getType() == Element)
        return V;
  if (Kind % 3 == 0)
    return constant(Element, C.pick(8));
  if (Kind % 3 == 1)
    return parameter(Element, "k");
  Place From = place({1, 1, Element}, /*PreferOld=*/true);
  return B.CreateAlignedLoad(Element, From.Pointer, From.Alignment);
}

Value *Generator::index(unsigned Count) {
  unsigned Chosen = C.pick(Count);
  Type *Ty = C.oneIn(2) ? B.getInt32Ty() : B.getInt64Ty();
  return C.oneIn(2) ? parameter(Ty, "index", Chosen)
                    : ConstantInt::get(Ty, Chosen);
}

Value *Generator::condition() {
  unsigned Kind = C.pick(4);
  if (Kind == 3 && !Scopes.empty() && Scopes.back().Counter)
    return B.CreateICmpULT(Scopes.back().Counter, B.getInt64(1 + C.pick(2)));
  if (Kind == 2) {
    Value *Pointer = parameter(B.getPtrTy(), "flag");
    return B.CreateIsNotNull(
        B.CreateAnd(B.CreateLoad(B.getInt32Ty(), Pointer), 1));
  }
  return B.CreateICmpSLT(parameter(B.getInt32Ty(), "mode", C.pick(8)),
                         B.getInt32(4));
}

Matrix Generator::operand(Shape Wanted) {
  // Under another shape, any value with as many elements will do.
  bool Reshape = Wanted.count() && C.oneIn(8);
  SmallVector<Matrix> Fitting;
  for (const Matrix &M : reverse(Matrices)) {
    if (Wanted.Element && M.Element != Wanted.Element)
      continue;
    if (Reshape && M.count() == Wanted.count())
      Fitting.push_back({Wanted.of(M.Element), M.V});
    else if ((!Wanted.Rows || M.Rows == Wanted.Rows) &&
             (!Wanted.Columns || M.Columns == Wanted.Columns))
      Fitting.push_back(M);
  }
  // The first operand mostly continues an expression; the others mostly do not.
  unsigned Kind = C.pick(6), Which = C.pick(8);
  if (Fitting.empty() || (Wanted.Rows ? Kind < 3 : Kind == 5))
    return fresh(complete(Wanted));
  return Fitting[Kind % 2 ? Which % Fitting.size() : 0];
}

bool Generator::widensTo(const Type *Element) const {
  return UnitElement && UnitElement->isIntegerTy() == Element->isIntegerTy() &&
         UnitElement->getScalarSizeInBits() < Element->getScalarSizeInBits();
}

Matrix Generator::fresh(Shape S) {
  if (widensTo(S.Element) && !C.oneIn(4)) {
    // A transpose may stand on either side of the conversion.
    if (C.oneIn(8))
      return transposed(
          converted(fresh(S.transposed().of(UnitElement)), S.Element));
    return converted(fresh(S.of(UnitElement)), S.Element);
  }
  auto Load = [&](Shape Of) { return load(Of, place(Of, C.oneIn(4))); };
  switch (C.pick(16)) {
  case 9:
  case 10:
    return transposed(Load(S.transposed()));
  case 11:
  case 12:
    return converted(Load(S.of(anyElement())), S.Element);
  case 13:
    return {S, B.CreateVectorSplat(S.count(), scalar(S.Element))};
  case 14: {
    unsigned First = C.pick(8), Step = C.pick(3);
    SmallVector<Constant *> Elements;
    for (unsigned I = 0; I < S.count(); ++I)
      Elements.push_back(constant(S.Element, First + Step * (I + I / 7)));
    return {S, ConstantVector::get(Elements)};
  }
  case 15:
    // LLVM 22 cannot pass a <1 x i1> with AVX-512.
    if (S.count() <= MaxWhole && S.type()->getPrimitiveSizeInBits() > 1)
      return keep(S, parameter(S.type(), "m"));
    [[fallthrough]];
  default:
    return Load(S);
  }
}

Generator::Place Generator::place(Shape S, bool PreferOld) {
  const DataLayout &DL = Result.IR->getDataLayout();
  SmallVector<Value *> Old;
  for (const Parameter &P : reverse(Parameters))
    if (P.Pointee == S.Element)
      Old.push_back(P.Placeholder.get());
  // Packed and strided accesses of an odd type would read each other's padding.
  bool Padded =
      DL.getTypeSizeInBits(S.Element) != DL.getTypeAllocSizeInBits(S.Element);
  unsigned Which = C.pick(4);
  Value *Pointer = nullptr;
  if (PreferOld && !Old.empty() && !Padded) {
    Pointer = Old[Which % Old.size()];
  } else {
    Pointer = parameter(B.getPtrTy(), "p");
    Parameters.back().Pointee = S.Element;
    Parameters.back().IsNoAlias = Which < NoAliasInFour;
  }

  Align Alignment = DL.getABITypeAlign(S.Element);
  switch (C.pick(16)) {
  case 9:
    return {Pointer, oneIn(1) ? Align(1) : Alignment};
  case 10:
    return {Pointer, Align(16 << C.pick(3))};
  case 11:
    return {B.CreateAddrSpaceCast(Pointer, B.getPtrTy(oneIn(1))), Alignment};
  case 12:
  case 13:
    return {B.CreateConstInBoundsGEP1_64(S.Element, Pointer,
                                         1 + C.pick(S.count() + 1)),
            Alignment};
  case 14:
  case 15:
    for (const Scope &Outer : reverse(Scopes))
      if (Outer.Counter)
        return {B.CreateInBoundsGEP(ArrayType::get(S.Element, S.count()),
                                    Pointer, Outer.Counter),
                Alignment};
    [[fallthrough]];
  default:
    return {Pointer, Alignment};
  }
}

Value *Generator::stride(unsigned Rows) {
  // The last gap sets the sign bit of an i8.
  unsigned Stride = Rows + C.among({0, 0, 1, 3, 8, 130});
  unsigned Width = C.among({64, 64, 32, 16, 8});
  Type *Ty = B.getIntNTy(isUIntN(Width, Stride) ? Width : 64);
  return C.oneIn(3) ? parameter(Ty, "stride", Stride)
                    : ConstantInt::get(Ty, Stride);
}

/// For what a kernel cannot hold, or it would decline most programs.
bool Generator::oneIn(unsigned OnCpu) {
  return C.oneIn(isSpirv(Result.Lowering.Goal) ? 40 * OnCpu : OnCpu);
}

Matrix Generator::load(Shape S, Place From) {
  bool Volatile = oneIn(24);
  if (!C.oneIn(3) && S.backEndLoadsIt())
    return keep(S, B.CreateAlignedLoad(S.type(), From.Pointer, From.Alignment,
                                       Volatile));
  // The intrinsic has no form for other address spaces.
  Value *Pointer = From.Pointer->stripPointerCasts();
  return keep(S, MatrixBuilder(B).CreateColumnMajorLoad(
                     S.Element, Pointer, From.Alignment, stride(S.Rows),
                     Volatile, S.Rows, S.Columns));
}

void Generator::store(const Matrix &M, Place To) {
  bool Volatile = oneIn(24);
  if (!C.oneIn(3))
    B.CreateAlignedStore(M.V, To.Pointer, To.Alignment, Volatile);
  else
    MatrixBuilder(B).CreateColumnMajorStore(
        M.V, To.Pointer->stripPointerCasts(), To.Alignment, stride(M.Rows),
        Volatile, M.Rows, M.Columns);
}

} // namespace matlens::property
