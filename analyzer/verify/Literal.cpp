#include "analyzer/verify/Literal.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace matlens::run {
namespace {

void callStep(Interpreter *State, const Instruction *I, Action What) {
  State->step(*I, What);
}
void callResume(Interpreter *State, const CallInst *Call) {
  State->resume(*Call);
}
int callBranch(Interpreter *State, const Instruction *I) {
  return State->branch(*I);
}

class Emitter {
public:
  Emitter(Module &Output, Interpreter &State)
      : Output(Output), State(State), B(Output.getContext()) {}

  void emit(const Function &F);

private:
  Function *counterpart(const Function &F);
  Value *callMachine(auto *Callback, Type *Result, const Instruction &I,
                     ArrayRef<Value *> More = {});
  void forEach(uint64_t Begin, uint64_t End, function_ref<void(Value *)> Body);
  Value *laneAddress(const Value *V, Value *Index);
  Value *read(const Value *V, Value *Index);
  void write(const Value *V, Value *Index, Value *Scalar);

  Value *scalarOf(const Instruction &I, SmallVectorImpl<Value *> &Operands);
  void emitElementwise(const Instruction &I);
  void emitMultiply(const CallInst &Call);
  void emitReduce(const CallInst &Call);
  void emitNative(const CallInst &Call);
  void emit(const Instruction &I);

  Module &Output;
  Interpreter &State;
  IRBuilder<> B;
};

/// Arguments and results travel through the machine.
Function *Emitter::counterpart(const Function &F) {
  std::string Name = ("literal." + F.getName()).str();
  return cast<Function>(
      Output.getOrInsertFunction(Name, B.getVoidTy()).getCallee());
}

Value *Emitter::callMachine(auto *Callback, Type *Result, const Instruction &I,
                            ArrayRef<Value *> More) {
  SmallVector<Value *> Arguments{hostAddress(B, &State), hostAddress(B, &I)};
  append_range(Arguments, More);
  return callHost(B, Result, reinterpret_cast<void *>(Callback), Arguments);
}

void Emitter::forEach(uint64_t Begin, uint64_t End,
                      function_ref<void(Value *)> Body) {
  if (End - Begin <= 1) {
    if (Begin != End)
      Body(B.getInt64(Begin));
    return;
  }
  BasicBlock *Before = B.GetInsertBlock();
  auto *Loop = BasicBlock::Create(B.getContext(), "", Before->getParent());
  B.CreateBr(Loop);
  B.SetInsertPoint(Loop);
  PHINode *Index = B.CreatePHI(B.getInt64Ty(), 2);
  Body(Index);
  Value *Next = B.CreateAdd(Index, B.getInt64(1));
  Index->addIncoming(B.getInt64(Begin), Before);
  Index->addIncoming(Next, B.GetInsertBlock());
  auto *After = BasicBlock::Create(B.getContext(), "", Before->getParent());
  B.CreateCondBr(B.CreateICmpULT(Next, B.getInt64(End)), Loop, After);
  B.SetInsertPoint(After);
}

/// A scalar stands for all lanes.
Value *Emitter::laneAddress(const Value *V, Value *Index) {
  Value *First = hostAddress(B, State.lanes(V).data());
  if (!V->getType()->isVectorTy())
    return First;
  return B.CreatePtrAdd(First,
                        B.CreateMul(Index, B.getInt64(sizeof(BoundedValue))));
}

Value *Emitter::read(const Value *V, Value *Index) {
  // Field numbers and the flags of intrinsics have to stay constants.
  if (isa<ConstantInt>(V) && !V->getType()->isVectorTy())
    return const_cast<Value *>(V);
  return B.CreateLoad(V->getType()->getScalarType(), laneAddress(V, Index));
}

void Emitter::write(const Value *V, Value *Index, Value *Scalar) {
  B.CreateStore(Scalar, laneAddress(V, Index));
}

Value *Emitter::scalarOf(const Instruction &I,
                         SmallVectorImpl<Value *> &Operands) {
  Type *Scalar = I.getType()->getScalarType();
  if (auto *Call = dyn_cast<CallInst>(&I)) {
    if (Call->getIntrinsicID() == Intrinsic::fmuladd)
      return B.CreateFAdd(B.CreateFMul(Operands[0], Operands[1]), Operands[2]);
    if (Call->getIntrinsicID())
      return B.CreateIntrinsic(Scalar, Call->getIntrinsicID(), Operands);
    return B.CreateCall(
        Output.getOrInsertFunction(Call->getCalledFunction()->getName(),
                                   Call->getFunctionType()),
        Operands);
  }
  if (I.isIntDivRem()) {
    // The machine discards the case; the division only must not trap first.
    Value *Traps = B.CreateIsNull(Operands[1]);
    if (I.getOpcode() == Instruction::SDiv ||
        I.getOpcode() == Instruction::SRem) {
      Value *Least = B.getInt(APInt::getSignedMinValue(widthOf(Scalar)));
      Value *ByMinusOne = B.CreateIsNull(B.CreateNot(Operands[1]));
      Traps = B.CreateOr(
          Traps, B.CreateAnd(ByMinusOne, B.CreateICmpEQ(Operands[0], Least)));
    }
    Operands[1] =
        B.CreateSelect(Traps, ConstantInt::get(Scalar, 1), Operands[1]);
  }
  Instruction *Copy = I.clone();
  Copy->mutateType(Scalar);
  for (auto [Index, Operand] : enumerate(Operands))
    Copy->setOperand(Index, Operand);
  Copy->dropPoisonGeneratingFlags();
  Copy->dropUnknownNonDebugMetadata();
  if (isa<FPMathOperator>(Copy))
    Copy->copyFastMathFlags(FastMathFlags());
  return B.Insert(Copy);
}

void Emitter::emitElementwise(const Instruction &I) {
  auto *Call = dyn_cast<CallInst>(&I);
  forEach(0, State.lanes(&I).size(), [&](Value *Index) {
    SmallVector<Value *> Operands;
    for (const Value *Operand : Call ? Call->args() : I.operands())
      Operands.push_back(read(Operand, Index));
    write(&I, Index, scalarOf(I, Operands));
  });
}

void Emitter::emitMultiply(const CallInst &Call) {
  ProductLayout P = State.productOf(Call);
  bool Float = Call.getType()->isFPOrFPVectorTy();
  auto At = [&](Strides S, Value *Row, Value *Column) {
    return B.CreateAdd(B.CreateMul(Row, B.getInt64(S.Row)),
                       B.CreateMul(Column, B.getInt64(S.Column)));
  };
  auto Term = [&](Value *R, Value *K, Value *C) {
    Value *Left = read(Call.getArgOperand(0), At(P.Left, R, K));
    Value *Right = read(Call.getArgOperand(1), At(P.Right, K, C));
    return Float ? B.CreateFMul(Left, Right) : B.CreateMul(Left, Right);
  };
  forEach(0, P.N, [&](Value *C) {
    forEach(0, P.M, [&](Value *R) {
      Value *Element = At(P.Result, R, C);
      write(&Call, Element, Term(R, B.getInt64(0), C));
      forEach(1, P.K, [&](Value *K) {
        Value *Sum = read(&Call, Element), *Next = Term(R, K, C);
        write(&Call, Element,
              Float ? B.CreateFAdd(Sum, Next) : B.CreateAdd(Sum, Next));
      });
    });
  });
}

void Emitter::emitReduce(const CallInst &Call) {
  Intrinsic::ID ID = Call.getIntrinsicID();
  // LLVM's table of opcodes is undefined for these two.
  unsigned Opcode = ID == Intrinsic::vector_reduce_fmaximum ||
                            ID == Intrinsic::vector_reduce_fminimum
                        ? Instruction::FCmp
                        : getArithmeticReductionInstruction(ID);
  // A start value comes first; without one, the first lane is the start.
  bool HasStart = Call.arg_size() == 2;
  const Value *Vector = Call.getArgOperand(HasStart);
  write(&Call, nullptr, read(Call.getArgOperand(0), B.getInt64(0)));
  forEach(!HasStart, State.lanes(Vector).size(), [&](Value *Index) {
    Value *Sofar = read(&Call, nullptr), *Next = read(Vector, Index);
    write(&Call, nullptr,
          Instruction::isBinaryOp(Opcode)
              ? B.CreateNAryOp(Opcode, {Sofar, Next})
              : B.CreateBinaryIntrinsic(getMinMaxReductionIntrinsicOp(ID),
                                        Sofar, Next));
  });
}

void Emitter::emitNative(const CallInst &Call) {
  SmallVector<Value *> Operands;
  for (const Value *Operand : Call.args()) {
    auto *Ty = dyn_cast<FixedVectorType>(Operand->getType());
    Value *Whole = Ty ? PoisonValue::get(Ty) : read(Operand, nullptr);
    for (unsigned Index : seq(Ty ? Ty->getNumElements() : 0))
      Whole =
          B.CreateInsertElement(Whole, read(Operand, B.getInt64(Index)), Index);
    Operands.push_back(Whole);
  }
  Value *Result =
      B.CreateIntrinsic(Call.getType(), Call.getIntrinsicID(), Operands);
  Type *Ty = Result->getType();
  for (auto [Index, L] : enumerate(State.lanes(&Call)))
    B.CreateStore(Ty->isVectorTy()   ? B.CreateExtractElement(Result, Index)
                  : Ty->isStructTy() ? B.CreateExtractValue(Result, Index)
                                     : Result,
                  hostAddress(B, &L));
}

void Emitter::emit(const Instruction &I) {
  Action What = *actionOf(I);
  auto *Call = dyn_cast<CallInst>(&I);
  if (What == Action::Elementwise)
    emitElementwise(I);
  else if (What == Action::Multiply)
    emitMultiply(*Call);
  else if (What == Action::Reduce)
    emitReduce(*Call);
  else if (What == Action::Native)
    emitNative(*Call);
  callMachine(callStep, B.getVoidTy(), I, B.getInt32(to_underlying(What)));
  if (What == Action::Call) {
    B.CreateCall(counterpart(*Call->getCalledFunction()));
    callMachine(callResume, B.getVoidTy(), I);
  }
}

void Emitter::emit(const Function &F) {
  DenseMap<const BasicBlock *, BasicBlock *> Blocks;
  for (const BasicBlock &Block : F)
    Blocks[&Block] = BasicBlock::Create(B.getContext(), "", counterpart(F));
  auto *Leave = BasicBlock::Create(B.getContext(), "", counterpart(F));
  IRBuilder<>(Leave).CreateRetVoid();

  for (const BasicBlock &Block : F) {
    B.SetInsertPoint(Blocks[&Block]);
    for (const Instruction &I : Block)
      if (!isa<PHINode>(I) && !I.isTerminator())
        emit(I);
    SwitchInst *Next = B.CreateSwitch(
        callMachine(callBranch, B.getInt32Ty(), *Block.getTerminator()), Leave);
    for (auto [Index, Successor] : enumerate(successors(&Block)))
      Next->addCase(B.getInt32(Index), Blocks[Successor]);
  }
}

void copyByValueArguments(CallInst &Call) {
  IRBuilder<> B(&Call.getFunction()->front().front());
  for (Use &Argument : Call.args())
    if (Type *Ty = Call.getParamByValType(Argument.getOperandNo())) {
      AllocaInst *Copy = B.CreateAlloca(Ty);
      IRBuilder<>(&Call).CreateMemCpy(
          Copy, Align(1), Argument, Align(1),
          Call.getDataLayout().getTypeAllocSize(Ty));
      Argument.set(Copy);
    }
}

} // namespace

void makeExplicit(Module &Program, const VerifyOptions &Opts) {
  FastMathFlags Flags;
  Flags.setAllowContract(Opts.Contract);
  Flags.setAllowReassoc(Opts.Reassoc);
  for (Function &F : Program)
    for (Instruction &I : instructions(F)) {
      if (isa<FPMathOperator>(I))
        I.setFastMathFlags(I.getFastMathFlags() | Flags);
      // The entry's arguments are drawn for this one call anyway.
      if (isa<CallInst>(I) && F.getName() != EntryName)
        copyByValueArguments(cast<CallInst>(I));
    }
}

Expected<EntryPoint> compileLiteral(const Module &Program, Interpreter &State) {
  if (Error E = checkReadable(Program))
    return E;
  Module Output("literal", Program.getContext());
  Output.setDataLayout(Program.getDataLayout());
  Emitter Emit(Output, State);
  for (const Function &F : Program)
    if (!F.isDeclaration())
      Emit.emit(F);
  return compileForHost(Output, ("literal." + EntryName).str());
}

} // namespace matlens::run
