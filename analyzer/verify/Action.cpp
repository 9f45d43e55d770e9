#include "analyzer/verify/Action.h"

#include "analyzer/verify/BoundedValue.h"

#include "llvm/ADT/SCCIterator.h"
#include "llvm/Analysis/CallGraph.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsX86.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace matlens::run {

std::optional<MaskedAccess> asMaskedAccess(const Instruction &I) {
  auto *Call = dyn_cast<IntrinsicInst>(&I);
  StringRef Name = Call ? Call->getCalledFunction()->getName() : "";
  if (Name.starts_with("llvm.masked.load"))
    return MaskedAccess{.Pointer = 0, .Mask = 1, .Data = 2};
  if (Name.starts_with("llvm.masked.store"))
    return MaskedAccess{.Pointer = 1, .Mask = 2, .Data = 0};
  if (!Name.starts_with("llvm.x86.avx"))
    return std::nullopt;
  if (Name.contains(".maskload."))
    return MaskedAccess{.Pointer = 0, .Mask = 1};
  if (Name.contains(".maskstore."))
    return MaskedAccess{.Pointer = 0, .Mask = 1, .Data = 2};
  if (Name.contains("avx2.gather.") || Name.contains(".mask.gather"))
    return MaskedAccess{.Pointer = 1, .Mask = 3, .Data = 0, .Indices = 2};
  return std::nullopt;
}

static bool runsNatively(const CallInst &Call) {
  auto *Fields = dyn_cast<StructType>(Call.getType());
  return Call.doesNotAccessMemory() && !Call.getType()->isVoidTy() &&
         (Fields ? all_of(Fields->elements(),
                          [](Type *Ty) { return Ty->isIntegerTy(); })
                 : Call.getCalledFunction()->isTargetIntrinsic());
}

static std::optional<Action> actionOfCall(const CallInst &Call) {
  if (!Call.getCalledFunction()->isDeclaration())
    return Action::Call;
  if (asMaskedAccess(Call))
    return Action::Access;
  switch (Intrinsic::ID ID = Call.getIntrinsicID()) {
  case Intrinsic::not_intrinsic: // The harness has left only those of libm.
    return Action::Elementwise;
  case Intrinsic::matrix_multiply:
    return Action::Multiply;
  case Intrinsic::matrix_transpose:
  case Intrinsic::expect:
    return Action::Move;
  case Intrinsic::matrix_column_major_load:
  case Intrinsic::matrix_column_major_store:
  case Intrinsic::lifetime_start:
  case Intrinsic::lifetime_end:
  case Intrinsic::trap:
  case Intrinsic::ubsantrap:
  case Intrinsic::x86_sse3_ldu_dq:
  case Intrinsic::x86_avx_ldu_dq_256:
    return Action::Access;
  case Intrinsic::assume:
  case Intrinsic::donothing:
  case Intrinsic::experimental_noalias_scope_decl:
  case Intrinsic::prefetch:
  case Intrinsic::sideeffect:
  case Intrinsic::stackrestore:
  case Intrinsic::stacksave:
  case Intrinsic::x86_avx_vzeroupper:
    return Action::Ignore;
  default:
    if (isa<MemSetInst, MemTransferInst>(Call))
      return Action::Access;
    if (Intrinsic::getBaseName(ID).starts_with("llvm.vector.reduce."))
      return Action::Reduce;
    if (isTriviallyVectorizable(ID) && !Call.getType()->isStructTy())
      return Action::Elementwise;
    if (runsNatively(Call))
      return Action::Native;
    return std::nullopt;
  }
}

std::optional<Action> actionOf(const Instruction &I) {
  if (isa<BitCastInst, AddrSpaceCastInst, FreezeInst, SelectInst,
          ExtractElementInst, InsertElementInst, ShuffleVectorInst,
          ExtractValueInst, InsertValueInst>(I))
    return Action::Move;
  if (isa<UnaryOperator, BinaryOperator, CastInst, CmpInst, GetElementPtrInst>(
          I))
    return Action::Elementwise;
  if (isa<LoadInst, StoreInst, AllocaInst>(I))
    return Action::Access;
  if (isa<PHINode, BranchInst, SwitchInst, ReturnInst, UnreachableInst>(I))
    return Action::Ignore;
  if (auto *Call = dyn_cast<CallInst>(&I))
    return actionOfCall(*Call);
  return std::nullopt;
}

static bool fitsLanes(Type *Ty, const DataLayout &DL) {
  return !Ty->isScalableTy() && all_of(partsOf(Ty, DL), [&](const Part &P) {
    if (P.Element->isPointerTy())
      return DL.getPointerTypeSizeInBits(P.Element) == 64;
    return (P.Element->isIntegerTy() || P.Element->isFloatingPointTy()) &&
           widthOf(P.Element) <= BoundedValue::MaxWidth;
  });
}

Error checkReadable(const Module &Program) {
  auto Lacks = [](const Twine &What) {
    return createStringError("the literal reading has no rule for " + What);
  };
  CallGraph Calls(const_cast<Module &>(Program));
  for (auto Component = scc_begin(&Calls); !Component.isAtEnd(); ++Component)
    if (Component.hasCycle())
      return Lacks("recursion");
  for (const Function &F : Program)
    for (const Instruction &I : instructions(F)) {
      auto *Call = dyn_cast<CallBase>(&I);
      if (!actionOf(I))
        return Lacks(Call ? "`" + Call->getCalledFunction()->getName() + "`"
                          : Twine("this `") + I.getOpcodeName() + "`");
      SmallVector<Type *> Types{I.getType()};
      for (const Value *Operand : I.operands()) {
        if (isa<Function>(Operand) && (!Call || Call->hasArgument(Operand)))
          return Lacks("the address of a function");
        Types.push_back(Operand->getType());
      }
      for (Type *Ty : Types)
        if (!fitsLanes(Ty, Program.getDataLayout()))
          return Lacks(formatv("the type {0}", *Ty));
    }
  return Error::success();
}

} // namespace matlens::run
