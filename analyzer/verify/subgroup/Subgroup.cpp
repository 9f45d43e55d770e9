#include "analyzer/verify/subgroup/Subgroup.h"

#include "analyzer/verify/Harness.h"
#include "analyzer/verify/subgroup/Resumable.h"

#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace matlens::run {
namespace {

constexpr StringLiteral LaneIdName = "_Z22get_sub_group_local_idv";
constexpr StringLiteral BarrierName = "_Z22__spirv_ControlBarrieriii";
constexpr StringLiteral MultiplyName =
    "__spirv_SubgroupMatrixMultiplyAccumulateINTEL";

/// Whether the barrier also orders the lanes' accesses to global memory.
Expected<bool> readBarrier(const CallInst &Call) {
  enum Scope { OfWorkgroup = 2, OfSubgroup = 3 };
  enum Semantics {
    AcquireRelease = 0x8,
    SequentiallyConsistent = 0x10,
    CrossWorkgroupMemory = 0x200
  };
  if (Call.arg_size() != 3 || !all_of(Call.args(), IsaPred<ConstantInt>))
    return createStringError(
        "it has a barrier whose operands are not constants");
  auto Operand = [&](unsigned Index) {
    return cast<ConstantInt>(Call.getArgOperand(Index))->getZExtValue();
  };
  if (Operand(0) != OfWorkgroup && Operand(0) != OfSubgroup)
    return createStringError(
        "it has a barrier whose scope is neither Workgroup nor Subgroup");
  // Wider scopes have lower numbers.
  return Operand(1) <= OfSubgroup && (Operand(2) & CrossWorkgroupMemory) &&
         (Operand(2) & (AcquireRelease | SequentiallyConsistent));
}

Value *fromWord(IRBuilder<> &B, Value *Word, Type *Ty) {
  if (Ty->isPointerTy())
    return B.CreateIntToPtr(Word, Ty);
  return B.CreateBitCast(
      B.CreateTrunc(Word, B.getIntNTy(Ty->getPrimitiveSizeInBits())), Ty);
}

Value *toWord(IRBuilder<> &B, Value *V) {
  Type *Ty = V->getType();
  if (Ty->isPointerTy())
    return B.CreatePtrToInt(V, B.getInt64Ty());
  return B.CreateZExt(
      B.CreateBitCast(V, B.getIntNTy(Ty->getPrimitiveSizeInBits())),
      B.getInt64Ty());
}

std::string nameOfLane(unsigned Id) {
  return Id == RaceDetector::AllLanes ? "a cooperative matrix"
                                      : "lane " + std::to_string(Id);
}

} // namespace

Subgroup::Subgroup(const Launch &How, Watcher &W)
    : W(W), Arguments(How.Arguments.size()), Operands(How.SubgroupSize),
      Frames(How.SubgroupSize) {}

/// Replaces the call, and returns the instruction with which a lane goes on.
Instruction *Subgroup::addMeeting(CallInst &Call, Value *Own) {
  Meeting &M = Meetings.emplace_back();
  Error Illegal =
      Call.getCalledFunction()->getName() == BarrierName
          ? readBarrier(Call).moveInto(M.OrdersMemory)
          : SubgroupMultiply::read(Call, Operands.size()).moveInto(M.Multiply);
  M.Fault = toString(std::move(Illegal));

  IRBuilder<> B(&Call);
  Value *Result = PoisonValue::get(Call.getType());
  if (M.Multiply) {
    auto Field = [&](size_t Offset) {
      return B.CreatePtrAdd(Own, B.getInt64(Offset));
    };
    B.CreateAlignedStore(Call.getArgOperand(1),
                         Field(offsetof(LaneOperands, A)), Align(1));
    B.CreateAlignedStore(Call.getArgOperand(2),
                         Field(offsetof(LaneOperands, B)), Align(1));
    Value *C = Field(offsetof(LaneOperands, C));
    B.CreateAlignedStore(Call.getArgOperand(3), C, Align(1));
    Result = B.CreateAlignedLoad(Call.getType(), C, Align(1));
  }
  // Unlike the next instruction, this one cannot be another meeting.
  Instruction *Onward = M.Multiply
                            ? cast<Instruction>(Result)
                            : B.CreateIntrinsic(Intrinsic::donothing, {});
  Call.replaceAllUsesWith(Result);
  Call.eraseFromParent();
  return Onward;
}

/// A lane leaves its operands where a multiply has A, and finds the result at
/// C.
Instruction *Subgroup::addCooperative(CallInst &Call, CooperativeOp Op,
                                      Value *Own) {
  Meetings.push_back({.Cooperative = std::move(Op)});
  IRBuilder<> B(&Call);
  for (auto [Number, Operand] : enumerate(Call.args()))
    B.CreateAlignedStore(
        toWord(B, Operand),
        B.CreatePtrAdd(Own, B.getInt64(offsetof(LaneOperands, A) + 8 * Number)),
        Align(1));
  Instruction *Result = B.CreateAlignedLoad(
      B.getInt64Ty(),
      B.CreatePtrAdd(Own, B.getInt64(offsetof(LaneOperands, C))), Align(1));
  if (!Call.use_empty())
    Call.replaceAllUsesWith(Result);
  Call.eraseFromParent();
  return Result;
}

void Subgroup::runCooperative(CooperativeOp &Op) {
  for (const LaneOperands &Other : Operands)
    if (Other.A != Operands[0].A)
      W.Object("the lanes disagree on the operands of a cooperative matrix");
  Running.Id = RaceDetector::AllLanes;
  uint64_t Result =
      Op.run(llvm::bit_cast<CooperativeOp::Operands>(Operands[0].A), W);
  for (LaneOperands &Own : Operands)
    support::endian::write64le(Own.C.data(), Result);
}

/// Moves the kernel's code into an entry that gives the running lane one turn.
Error Subgroup::rewrite(Function &Kernel) {
  IRBuilder<> B(Kernel.getContext());
  Function *Entry = Function::Create(FunctionType::get(B.getVoidTy(), false),
                                     Function::ExternalLinkage, EntryName,
                                     Kernel.getParent());
  B.SetInsertPoint(BasicBlock::Create(B.getContext(), "", Entry));
  auto Load = [&](Type *Ty, const void *From) {
    return B.CreateLoad(Ty, hostAddress(B, From));
  };
  Value *Id = Load(B.getInt32Ty(), &Running.Id);
  Value *Frame = Load(B.getPtrTy(), static_cast<void *>(&Running.Frame));
  Value *Own = Load(B.getPtrTy(), static_cast<void *>(&Running.Operands));
  for (auto [A, Word] : zip(Kernel.args(), Arguments)) {
    Type *Ty = A.getType();
    if (!Ty->isIntOrPtrTy() && !Ty->isFloatingPointTy())
      return createStringError(
          formatv("the kernel has an argument of type {0}", *Ty));
    A.replaceAllUsesWith(fromWord(B, Load(B.getInt64Ty(), &Word), Ty));
  }
  B.CreateBr(&Kernel.getEntryBlock());
  Entry->splice(Entry->end(), &Kernel);
  Kernel.eraseFromParent();

  // A cooperative matrix becomes the address of its contents.
  DenseMap<const Instruction *, CooperativeOp> OnMatrices;
  for (Instruction &I : instructions(*Entry)) {
    if (auto *Call = dyn_cast<CallInst>(&I); Call && Call->getCalledFunction())
      if (std::optional<CooperativeOp> Op = CooperativeOp::read(*Call))
        OnMatrices[Call] = std::move(*Op);
    if (CooperativeOp::isMatrix(I.getType()))
      I.mutateType(B.getInt64Ty());
  }

  SmallVector<Instruction *> Pauses;
  for (Instruction &I : make_early_inc_range(instructions(*Entry))) {
    if (isa<AllocaInst>(I))
      return createStringError(
          "the subgroup emulator has no rule for `alloca`");
    auto *Call = dyn_cast<CallInst>(&I);
    Function *Callee = Call ? Call->getCalledFunction() : nullptr;
    if (!Callee || Callee->isIntrinsic())
      continue;
    StringRef Name = Callee->getName();
    if (Name == LaneIdName) {
      Call->replaceAllUsesWith(Id);
      Call->eraseFromParent();
    } else if (OnMatrices.contains(Call)) {
      Pauses.push_back(addCooperative(*Call, OnMatrices[Call], Own));
      OnMatrices.erase(Call);
    } else if (Name == BarrierName || Name.contains(MultiplyName)) {
      Pauses.push_back(addMeeting(*Call, Own));
    } else {
      return createStringError("the subgroup emulator has no rule for `" +
                               Name + "`");
    }
  }
  uint64_t Bytes = makeResumable(*Entry, Frame, Pauses);
  for (std::vector<uint32_t> &Words : Frames)
    Words.resize(divideCeil(Bytes, sizeof(uint32_t)));
  return Error::success();
}

Expected<std::unique_ptr<Subgroup>>
Subgroup::compile(const Module &Kernel, const Launch &How, Watcher &W) {
  if (Error E = checkValid(Kernel))
    return E;
  std::unique_ptr<Module> M = CloneModule(Kernel);
  Function *F = M->getFunction(How.Entry);
  if (!F || F->isDeclaration() || F->arg_size() != How.Arguments.size())
    return createStringError(
        formatv("the module has no kernel `{0}` with {1} arguments", How.Entry,
                How.Arguments.size()));
  if (How.SubgroupSize == 0 || How.SubgroupSize > 128)
    return createStringError("the subgroup emulator has 1 to 128 lanes");
  if (const MDNode *Size = F->getMetadata("intel_reqd_sub_group_size");
      Size && !mdconst::extract<ConstantInt>(Size->getOperand(0))
                   ->equalsInt(How.SubgroupSize))
    return createStringError(
        "the kernel and its launch ask for different subgroup sizes");

  StripDebugInfo(*M);
  M->setTargetTriple({});
  if (Error E = retargetToHost(*M))
    return E;
  for (Function &Other : *M)
    if (&Other != F)
      Other.deleteBody();
  watchAccesses(*M, W);
  std::unique_ptr<Subgroup> Lanes(new Subgroup(How, W));
  if (Error E = Lanes->rewrite(*F))
    return E;
  if (Error E = compileForHost(*M, EntryName).moveInto(Lanes->Code))
    return E;
  return Lanes;
}

std::string Subgroup::describe(uint32_t Position) const {
  if (Position == 0)
    return "has returned";
  const Meeting &M = Meetings[Position - 1];
  return formatv("waits at meeting point {0}, a {1}", Position,
                 M.Multiply      ? "multiply"
                 : M.Cooperative ? "cooperative matrix instruction"
                                 : "barrier");
}

void Subgroup::noteAccess(Span Bytes, bool Writes) {
  if (std::optional<RaceDetector::Race> R =
          Races.access(Running.Id, Bytes, Writes))
    W.Object(formatv("{0} {1} {2}, which {3} {4}, with no barrier in between",
                     nameOfLane(Running.Id), Writes ? "writes" : "reads",
                     W.Mem.find(R->Address)->describe(R->Address, 0),
                     nameOfLane(R->OtherLane),
                     R->OtherWrote ? "writes" : "reads"));
}

void Subgroup::run(ArrayRef<uint64_t> Words) {
  copy(Words, Arguments.begin());
  W.Witness = [this](Span Bytes, bool Writes) { noteAccess(Bytes, Writes); };
  Races.barrier();
  while (true) {
    for (auto [Id, Frame] : enumerate(Frames)) {
      Running = {uint32_t(Id), Frame.data(), &Operands[Id]};
      Code();
      if (Frame[0] != Frames[0][0])
        W.Object(formatv("lane 0 {0}, but lane {1} {2}", describe(Frames[0][0]),
                         Id, describe(Frame[0])));
    }
    if (Frames[0][0] == 0)
      return;
    Meeting &M = Meetings[Frames[0][0] - 1];
    if (!M.Fault.empty())
      W.Object(M.Fault);
    if (M.Multiply)
      M.Multiply->run(Operands);
    if (M.Cooperative)
      runCooperative(*M.Cooperative);
    if (M.OrdersMemory)
      Races.barrier();
  }
}

} // namespace matlens::run
