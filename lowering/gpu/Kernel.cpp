#include "lowering/gpu/Kernel.h"

#include "lowering/graph/SourceInfo.h"

#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

using namespace llvm;

namespace matlens {
namespace {

constexpr unsigned MaxInlinedCalls = 1024;

/// A recursive call stays a call.
void inlineCalls(Function &F, const Function &Original) {
  using Callers = SmallVector<const Function *, 4>;
  SmallVector<std::pair<CallBase *, Callers>> Pending;
  for (Instruction &I : instructions(F))
    if (auto *Call = dyn_cast<CallBase>(&I))
      Pending.push_back({Call, {&Original}});
  for (unsigned Done = 0; !Pending.empty() && Done < MaxInlinedCalls;) {
    auto [Call, Above] = Pending.pop_back_val();
    const Function *Callee = Call->getCalledFunction();
    InlineFunctionInfo Inlined;
    if (!Callee || Callee->isDeclaration() || is_contained(Above, Callee) ||
        !InlineFunction(*Call, Inlined).isSuccess())
      continue;
    Above.push_back(Callee);
    for (CallBase *Inner : Inlined.InlinedCallSites)
      Pending.emplace_back(Inner, Above);
    ++Done;
  }
}

/// Unoptimized code keeps every scalar in memory, which lanes would share.
void promoteScalars(Function &F) {
  SmallVector<AllocaInst *> Locals;
  for (Instruction &I : F.getEntryBlock())
    if (auto *Local = dyn_cast<AllocaInst>(&I);
        Local && isAllocaPromotable(Local))
      Locals.push_back(Local);
  DominatorTree Dominators(F);
  PromoteMemToReg(Locals, Dominators);
}

bool isPassedAsItIs(const Type *Ty) {
  return !Ty->isVectorTy() && !Ty->isAggregateType();
}

KernelArgument describe(KernelArgument::Role Is, std::string Name, Type *Ty,
                        const DataLayout &DL) {
  return {Is, std::move(Name), formatv("{0}", *Ty),
          Is == KernelArgument::Pointer
              ? 0
              : DL.getTypeStoreSize(Ty).getFixedValue()};
}

} // namespace

Kernel makeKernel(Function &F) {
  const DataLayout &DL = F.getDataLayout();
  Type *Pointer = PointerType::getUnqual(F.getContext());
  Launch How{F.getName().str()};
  SmallVector<Type *> Types;
  SourceInfo Source(F);
  for (Argument &Parameter : F.args()) {
    Type *Ty = Parameter.getType();
    Types.push_back(isPassedAsItIs(Ty) ? Ty : Pointer);
    How.Arguments.push_back(describe(Ty->isPointerTy() ? KernelArgument::Pointer
                                     : isPassedAsItIs(Ty)
                                         ? KernelArgument::Scalar
                                         : KernelArgument::Value,
                                     Source.nameOf(Parameter), Ty, DL));
  }
  if (Type *Result = F.getReturnType(); !Result->isVoidTy()) {
    Types.push_back(Pointer);
    How.Arguments.push_back(
        describe(KernelArgument::Result, "result", Result, DL));
  }

  Function *Code = Function::Create(
      FunctionType::get(Type::getVoidTy(F.getContext()), Types, false),
      GlobalValue::InternalLinkage, F.getName() + ".kernel", F.getParent());
  IRBuilder<> B(BasicBlock::Create(F.getContext(), "arguments", Code));
  auto AlignmentOf = [&](Type *Ty) {
    return DL.getABITypeAlign(Ty->getScalarType());
  };
  ValueToValueMapTy Copies;
  for (auto [Old, New] : zip(F.args(), Code->args())) {
    Type *Ty = Old.getType();
    New.setName(Source.nameOf(Old));
    Copies[&Old] = isPassedAsItIs(Ty)
                       ? static_cast<Value *>(&New)
                       : B.CreateAlignedLoad(Ty, &New, AlignmentOf(Ty));
  }
  SmallVector<ReturnInst *> Returns;
  CloneFunctionInto(Code, &F, Copies, CloneFunctionChangeType::GlobalChanges,
                    Returns);
  Code->setAttributes(Code->getAttributes().removeAttributesAtIndex(
      F.getContext(), AttributeList::ReturnIndex));
  Code->removeFnAttr(Attribute::Memory);
  Code->removeFnAttr(Attribute::Speculatable);
  for (auto [New, Described] : zip(Code->args(), How.Arguments)) {
    New.removeAttr(Attribute::Returned);
    if (Described.Is == KernelArgument::Value ||
        Described.Is == KernelArgument::Result)
      New.addAttr(Attribute::NoAlias);
  }

  auto *Entry = cast<BasicBlock>(Copies[&F.getEntryBlock()]);
  Entry->splice(Entry->getFirstNonPHIOrDbgOrAlloca(), B.GetInsertBlock());
  B.GetInsertBlock()->eraseFromParent();
  for (ReturnInst *Return : Returns)
    if (Value *Result = Return->getReturnValue()) {
      Argument *Into = Code->getArg(F.arg_size());
      Into->setName("result");
      B.SetInsertPoint(Return);
      B.CreateAlignedStore(Result, Into, AlignmentOf(Result->getType()));
      B.CreateRetVoid();
      Return->eraseFromParent();
    }
  inlineCalls(*Code, F);
  promoteScalars(*Code);
  return {Code, std::move(How)};
}

} // namespace matlens
