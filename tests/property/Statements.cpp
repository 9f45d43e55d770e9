// The statements of straight-line code.

#include "tests/property/Generator.h"

#include "llvm/IR/MatrixBuilder.h"

using namespace llvm;

namespace matlens::property {

/// LLVM 22 cannot compile these for x86_fp80 and fp128, lowered or not.
static bool backEndHas(Intrinsic::ID ID, const Type *Element) {
  return Element->getScalarSizeInBits() <= 64 ||
         !is_contained({Intrinsic::minimum, Intrinsic::maximum,
                        Intrinsic::vector_reduce_fminimum},
                       ID);
}

Value *Generator::withFlags(Value *V) {
  auto *I = cast<Instruction>(V);
  if (isa<FPMathOperator>(I)) {
    FastMathFlags Flags = UsualFlags;
    unsigned Bits = MixFlags ? C.pick(32) : 0;
    Flags.setAllowContract(Flags.allowContract() || (Bits & 1));
    Flags.setAllowReassoc(Flags.allowReassoc() || (Bits & 2));
    Flags.setNoSignedZeros(Flags.noSignedZeros() || (Bits & 4));
    Flags.setNoNaNs(Flags.noNaNs() || (Bits & 8));
    Flags.setNoInfs(Flags.noInfs() || (Bits & 16));
    I->setFastMathFlags(Flags);
  } else if (MixFlags && isa<OverflowingBinaryOperator>(I)) {
    I->setHasNoSignedWrap(C.oneIn(2));
  }
  return I;
}

Matrix Generator::keep(Shape S, Value *V) {
  return Matrices.emplace_back(Matrix{S, V});
}

/// Mostly squeezes a value through the unit's type, as a chain of layers does.
Matrix Generator::widened(const Matrix &M) {
  const Value *Source = M.V;
  if (auto *Call = dyn_cast<CallInst>(Source);
      Call && Call->getIntrinsicID() == Intrinsic::matrix_transpose)
    Source = Call->getArgOperand(0);
  if (!widensTo(M.Element) || isa<SExtInst, ZExtInst, FPExtInst>(Source) ||
      oneIn(12))
    return M;
  return converted(converted(M, UnitElement), M.Element);
}

Matrix Generator::product(const Matrix &Left, const Matrix &Right) {
  Value *First = widened(Left).V, *Second = widened(Right).V;
  return keep({Left.Rows, Right.Columns, Left.Element},
              withFlags(MatrixBuilder(B).CreateMatrixMultiply(
                  First, Second, Left.Rows, Left.Columns, Right.Columns)));
}

Matrix Generator::transposed(const Matrix &M) {
  return keep(M.transposed(),
              MatrixBuilder(B).CreateMatrixTranspose(M.V, M.Rows, M.Columns));
}

Matrix Generator::converted(const Matrix &M, Type *To) {
  if (M.Element == To)
    return M;
  Shape S = M.of(To);
  // No one cast leads from half to bfloat, and LLVM 22 widens a vector of
  // bfloats wrongly to anything above double.
  if (M.Element->is16bitFPTy() &&
      (To->is16bitFPTy() || (S.isFloat() && To->getScalarSizeInBits() > 64)))
    return keep(S,
                B.CreateFPCast(B.CreateFPExt(M.V, M.of(B.getFloatTy()).type()),
                               S.type()));
  // The cooperative multiply wants both operands of one sign.
  bool Signed = Result.Lowering.Goal == Target::SpirvKhr && !oneIn(1)
                    ? UsuallySigned
                    : !C.oneIn(3);
  return keep(
      S, B.CreateCast(CastInst::getCastOpcode(M.V, Signed, S.type(), Signed),
                      M.V, S.type()));
}

Matrix Generator::combined(const Matrix &Left, const Matrix &Right) {
  using enum Instruction::BinaryOps;
  Instruction::BinaryOps Op =
      Left.isFloat() ? C.among({FAdd, FSub, FMul, FAdd, FAdd, FMul, FDiv})
                     : C.among({Add, Sub, Mul, Add, Add, Mul, Xor, And, Or,
                                UDiv, Shl, AShr});
  Value *Second = Right.V;
  unsigned Width = Left.Element->getScalarSizeInBits();
  if (Op == UDiv)
    Second = B.CreateOr(Second, 1);
  else if (Instruction::isShift(Op))
    Second = B.CreateAnd(Second, bit_floor(Width) - 1);
  return keep(Left, withFlags(B.CreateBinOp(Op, Left.V, Second)));
}

void Generator::addMultiply() {
  Matrix First = operand({0, 0, oneIn(1) ? nullptr : UsualElement});
  if (C.oneIn(3))
    product(operand({0, First.Rows, First.Element}), First);
  else
    product(First, operand({First.Columns, 0, First.Element}));
}

void Generator::addTranspose() { transposed(operand()); }

void Generator::addBinary() {
  Matrix First = operand();
  Matrix Second =
      C.oneIn(4) ? Matrix{First, B.CreateVectorSplat(First.count(),
                                                     scalar(First.Element))}
                 : operand(First);
  if (C.oneIn(2))
    std::swap(First, Second);
  combined(First, Second);
}

void Generator::addIntrinsic() {
  Matrix M = operand();
  Intrinsic::ID Which =
      M.isFloat()
          ? C.among<Intrinsic::ID>({Intrinsic::not_intrinsic, Intrinsic::fabs,
                                    Intrinsic::fmuladd, Intrinsic::fmuladd,
                                    Intrinsic::minnum, Intrinsic::maxnum,
                                    Intrinsic::minimum, Intrinsic::maximum})
          : C.among<Intrinsic::ID>({Intrinsic::abs, Intrinsic::smin,
                                    Intrinsic::smax, Intrinsic::umin,
                                    Intrinsic::umax});
  if (!backEndHas(Which, M.Element))
    return;
  if (Which == Intrinsic::not_intrinsic) {
    keep(M, withFlags(B.CreateFNeg(M.V)));
    return;
  }
  SmallVector<Value *> Arguments{M.V};
  if (Which == Intrinsic::abs)
    Arguments.push_back(B.getFalse());
  else if (Which != Intrinsic::fabs)
    Arguments.push_back(operand(M).V);
  if (Which == Intrinsic::fmuladd)
    Arguments.insert(Arguments.begin() + 2 * C.pick(2), operand(M).V);
  keep(M, withFlags(B.CreateIntrinsic(Which, {M.type()}, Arguments)));
}

void Generator::addCast() {
  Matrix M = operand();
  unsigned Width = M.Element->getScalarSizeInBits();
  if (!C.oneIn(5) || Width < 16 || !isPowerOf2_32(Width)) {
    converted(M, anyElement());
    return;
  }
  // The same bits as integers, perhaps as twice as many.
  unsigned Parts = !M.isFloat() || C.oneIn(2) ? 2 : 1;
  Shape S{M.Rows * Parts, M.Columns, B.getIntNTy(Width / Parts)};
  if (Parts == 1 || S.count() <= MaxWhole)
    keep(S, B.CreateBitCast(M.V, S.type()));
}

void Generator::addSelect() {
  Matrix M = operand();
  Value *Mask = nullptr;
  if (C.oneIn(3)) {
    Mask = condition();
  } else {
    using enum CmpInst::Predicate;
    CmpInst::Predicate How =
        M.isFloat()
            ? C.among({FCMP_OLT, FCMP_UGE, FCMP_OEQ, FCMP_UNE, FCMP_OGT})
            : C.among({ICMP_SLT, ICMP_UGE, ICMP_EQ, ICMP_NE, ICMP_SGT});
    Mask = B.CreateCmp(How, M.V, operand(M).V);
    if (C.oneIn(4)) {
      converted({M.of(B.getInt1Ty()), Mask}, M.Element);
      return;
    }
  }
  // The mask may come from elements of another width.
  Matrix Chosen = C.oneIn(4) ? operand(M.of(anyElement())) : M;
  keep(Chosen, B.CreateSelect(Mask, Chosen.V, operand(Chosen).V));
}

void Generator::addInsert() {
  Matrix M = operand();
  Value *Element = scalar(M.Element);
  keep(M, B.CreateInsertElement(M.V, Element, index(M.count())));
}

void Generator::addExtract() {
  Matrix M = operand();
  Scalars.push_back(B.CreateExtractElement(M.V, index(M.count())));
}

void Generator::addReduce() {
  using namespace Intrinsic;
  Matrix M = operand();
  ID Which = M.isFloat() ? C.among<ID>({vector_reduce_fadd, vector_reduce_fadd,
                                        vector_reduce_fmul, vector_reduce_fmax,
                                        vector_reduce_fminimum})
                         : C.among<ID>({vector_reduce_add, vector_reduce_add,
                                        vector_reduce_mul, vector_reduce_xor,
                                        vector_reduce_and, vector_reduce_smax,
                                        vector_reduce_umin});
  if (!backEndHas(Which, M.Element))
    return;
  SmallVector<Value *> Arguments;
  if (Which == vector_reduce_fadd || Which == vector_reduce_fmul)
    Arguments.push_back(scalar(M.Element));
  Arguments.push_back(M.V);
  Scalars.push_back(withFlags(B.CreateIntrinsic(Which, {M.type()}, Arguments)));
}

void Generator::addShuffle() {
  Matrix M = operand();
  Shape S = C.oneIn(2) ? complete({0, 0, M.Element}) : M;
  if (std::max(M.count(), S.count()) > MaxWhole)
    return;
  Value *Other = operand(M).V;
  unsigned First = C.pick(M.count()), Step = 1 + C.pick(5);
  SmallVector<int> Mask;
  for (unsigned I = 0; I < S.count(); ++I)
    Mask.push_back((First + I * Step) % (2 * M.count()));
  keep(S, B.CreateShuffleVector(M.V, Other, Mask));
}

void Generator::addReshape() {
  Matrix M = operand();
  SmallVector<unsigned> Divisors;
  for (unsigned Rows = 1; Rows <= 70; ++Rows)
    if (M.count() % Rows == 0 && M.count() / Rows <= 70)
      Divisors.push_back(Rows);
  if (Divisors.empty())
    return;
  unsigned Rows = Divisors[C.pick(Divisors.size())];
  keep({Rows, M.count() / Rows, M.Element}, M.V);
}

void Generator::addStore() {
  Matrix M = operand();
  store(M, place(M, /*PreferOld=*/!C.oneIn(4)));
}

/// A write that is no matrix store, to memory that a matrix may have come from.
void Generator::addClobber() {
  Place To = place({4, 4, UsualElement}, /*PreferOld=*/true);
  unsigned Kind = C.pick(3);
  if (Kind == 0) {
    B.CreateAlignedStore(scalar(UsualElement), To.Pointer, To.Alignment);
    return;
  }
  Value *Pointer = To.Pointer->stripPointerCasts();
  if (Kind == 1) {
    B.CreateMemSet(Pointer, B.getInt8(0), 16 * (1 + C.pick(4)), Align(1));
    return;
  }
  auto *Callee = Function::Create(
      FunctionType::get(B.getVoidTy(), {B.getPtrTy()}, /*isVarArg=*/false),
      Function::InternalLinkage, "clobber", *Result.IR);
  IRBuilder<> Body(BasicBlock::Create(B.getContext(), "", Callee));
  Body.CreateAlignedStore(constant(UsualElement, 1), Callee->getArg(0),
                          To.Alignment);
  Body.CreateRetVoid();
  B.CreateCall(Callee, Pointer);
}

/// A trip through a local whose lifetime ends before the value is used.
void Generator::addLocal() {
  Matrix M = operand();
  if (!M.backEndLoadsIt())
    return;
  BasicBlock &Entry = Draft->getEntryBlock();
  AllocaInst *Local = IRBuilder<>(&Entry, Entry.begin())
                          .CreateAlloca(ArrayType::get(M.Element, M.count()));
  bool Marked = !C.oneIn(4);
  if (Marked)
    B.CreateLifetimeStart(Local);
  B.CreateAlignedStore(M.V, Local, Local->getAlign());
  keep(M, B.CreateAlignedLoad(M.type(), Local, Local->getAlign()));
  if (Marked)
    B.CreateLifetimeEnd(Local);
}

void Generator::addStatement(Row &Numbers) {
  using G = Generator;
  C = Choices(Numbers);
  (this->*C.among({&G::addMultiply,  &G::addTranspose, &G::addBinary,
                   &G::addStore,     &G::addIntrinsic, &G::addCast,
                   &G::addSelect,    &G::addInsert,    &G::addExtract,
                   &G::addReduce,    &G::addShuffle,   &G::addReshape,
                   &G::addClobber,   &G::addLocal,     &G::openBranch,
                   &G::openLoop,     &G::close,        &G::openLoop,
                   &G::addMultiply,  &G::addMultiply,  &G::addMultiply,
                   &G::addMultiply,  &G::addMultiply,  &G::addMultiply,
                   &G::addTranspose, &G::addTranspose, &G::addBinary,
                   &G::addBinary,    &G::addBinary,    &G::addStore}))();
  C.dropRest();
}

} // namespace matlens::property
