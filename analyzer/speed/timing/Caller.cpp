#include "analyzer/speed/timing/Caller.h"

#include "analyzer/count/walk/Choices.h"
#include "analyzer/support/Child.h"
#include "analyzer/verify/Harness.h"
#include "analyzer/verify/Jit.h"
#include "analyzer/verify/Regions.h"
#include "analyzer/verify/amx/Amx.h"
#include "lowering/graph/Tags.h"
#include "lowering/support/BlockPins.h"
#include "lowering/support/Demangle.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace matlens {

static Constant *numberOf(Type *Ty, int64_t Number) {
  if (Ty->isFPOrFPVectorTy())
    return ConstantFP::get(Ty, double(Number));
  if (Ty->isIntOrIntVectorTy())
    return ConstantInt::get(Ty, Number, /*IsSigned=*/true,
                            /*ImplicitTrunc=*/true);
  return Constant::getNullValue(Ty);
}

Error checkTimeable(const Module &M) {
  const Triple &Wanted = M.getTargetTriple();
  Triple Own(sys::getProcessTriple());
  if (Wanted.getArch() != Own.getArch() ||
      Wanted.getObjectFormat() != Own.getObjectFormat())
    return createStringError("code for " + Wanted.str() +
                             " cannot run on this machine");
  for (const Function &F : M)
    for (const Instruction &I : instructions(F)) {
      auto *Call = dyn_cast<CallBase>(&I);
      const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
      if (Call && !Callee && !isPin(*Call))
        return createStringError(Call->isInlineAsm()
                                     ? "it has inline assembly"
                                     : "it calls through a pointer");
      // A failed assertion ends the child, and does no other harm.
      if (Callee && Callee->isDeclaration() && !Callee->isIntrinsic() &&
          !run::isMathFunction(*Callee) && !isScratchCall(*Call) &&
          !Call->doesNotReturn())
        return createStringError("it calls the external function `" +
                                 demangled(Callee->getName()) + "`");
    }
  return Error::success();
}

void addCaller(Function &F, const ParameterValues &Given) {
  Module &M = *F.getParent();
  for (GlobalVariable &G : M.globals()) {
    if (G.isDeclaration() && G.getValueType()->isSized())
      G.setInitializer(Constant::getNullValue(G.getValueType()));
  }
  IRBuilder<> B(M.getContext());
  Function *Loop = Function::Create(
      FunctionType::get(B.getVoidTy(), {B.getPtrTy(), B.getInt64Ty()}, false),
      Function::ExternalLinkage, CallerName, M);
  // The CPU decides how vectors are passed.
  for (Attribute A : F.getAttributes().getFnAttrs())
    if (A.isStringAttribute())
      Loop->addFnAttr(A);
  // Where code lies in a cache line must not differ between lowerings.
  Loop->setAlignment(Align(64));
  F.setAlignment(Align(64));

  auto *Entry = BasicBlock::Create(M.getContext(), "", Loop);
  auto *Body = BasicBlock::Create(M.getContext(), "", Loop);
  auto *Exit = BasicBlock::Create(M.getContext(), "", Loop);
  B.SetInsertPoint(Entry);
  SmallVector<Value *> Arguments;
  for (const Argument &A : F.args()) {
    auto Own = Given.find(A.getArgNo());
    if (A.getType()->isPointerTy())
      Arguments.push_back(B.CreateLoad(
          A.getType(),
          B.CreateConstGEP1_32(B.getPtrTy(), Loop->getArg(0), A.getArgNo())));
    else
      Arguments.push_back(
          numberOf(A.getType(), Own == Given.end() ? 1 : Own->second));
  }
  B.CreateBr(Body);

  B.SetInsertPoint(Body);
  PHINode *Left = B.CreatePHI(B.getInt64Ty(), 2);
  // Or the back end would drop a call whose result nothing uses.
  F.removeFnAttr(Attribute::Memory);
  CallInst *Call = B.CreateCall(&F, Arguments);
  Call->setCallingConv(F.getCallingConv());
  Call->setAttributes(F.getAttributes().removeFnAttributes(M.getContext()));
  Value *Next = B.CreateSub(Left, B.getInt64(1));
  Left->addIncoming(Loop->getArg(1), Entry);
  Left->addIncoming(Next, Body);
  B.CreateCondBr(B.CreateIsNull(Next), Exit, Body);
  B.SetInsertPoint(Exit);
  B.CreateRetVoid();
}

run::LazyBuffers buffersFor(const Function &Original) {
  static_assert(run::LazyBuffers::TypicalSize == AssumedBound,
                "a rate divides the counts by the time, at the same sizes");
  return {Original,
          to_vector_of<const Value *>(make_pointer_range(Original.args()))};
}

/// UBSan would look for a signature before the code.
LLVM_NO_SANITIZE("function")
static void callOnce(run::EntryPoint Loaded, void *const *Addresses) {
  bit_cast<Caller *>(Loaded.Code)(Addresses, 1);
}

IdleRegions findIdleRegions(const Function &F, const ParameterValues &Given,
                            run::LazyBuffers &Memory,
                            std::chrono::seconds TimeLimit) {
  // If this run fails, the timed one does too, and says why.
  ChildOutcome Outcome = runInChild(
      [&](raw_ostream &OS) {
        std::unique_ptr<Module> Copy = CloneModule(*F.getParent());
        Function &Probed = *Copy->getFunction(F.getName());
        run::RegionLog Regions;
        Regions.addProbes(Probed);
        if (Regions.missing().empty())
          return;
        addCaller(Probed, Given);
        run::enableAmxFor(*Copy);
        std::optional<run::EntryPoint> Code = expectedToOptional(
            run::compileForHost(*Copy, CallerName,
                                run::usesAmx(*Copy) ? CodeGenOptLevel::Default
                                                    : CodeGenOptLevel::None));
        if (!Code)
          return;
        callOnce(*Code, Memory.install().data());
        Regions.endRun(/*IsEvidence=*/true);
        OS << (Regions.anyHasRun() ? '+' : '-') << Regions.missing();
      },
      {.Time = TimeLimit});
  StringRef Said = Outcome.Output;
  return {Said.substr(1).str(), Said.starts_with('-')};
}

} // namespace matlens
