#include "lowering/Outline.h"

#include "lowering/graph/Tags.h"

#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/CodeExtractor.h"
#include "llvm/Transforms/Utils/FunctionComparator.h"

using namespace llvm;

namespace matlens {
namespace {

/// On the branch into a nest's code, and on the one out of it. The first has an
/// operand if the code is outlined however small and rare it is.
constexpr StringLiteral StartMark = "matlens.start", EndMark = "matlens.end";
constexpr StringLiteral KernelMark = "matlens-kernel";

/// Less is not worth a call.
constexpr size_t MinSharedInstructions = 200;

struct Kernel {
  SmallVector<BasicBlock *> Blocks;
  bool IsAlwaysOutlined;
  size_t Instructions = 0;
  /// Equal for kernels that may be the same.
  size_t Hash = 0;
  bool UsesTiles = false;
};

Kernel kernelFrom(Instruction &Start) {
  Kernel Own{.IsAlwaysOutlined =
                 Start.getMetadata(StartMark)->getNumOperands() != 0};
  Start.setMetadata(StartMark, nullptr);
  SetVector<BasicBlock *> Blocks;
  DenseMap<const Value *, unsigned> Numbers;
  Blocks.insert(Start.getSuccessor(0));
  for (unsigned Next = 0; Next < Blocks.size(); ++Next) {
    Instruction *Branch = Blocks[Next]->getTerminator();
    if (!Branch->hasMetadata(EndMark))
      Blocks.insert_range(successors(Branch));
    Branch->setMetadata(EndMark, nullptr);
    for (const Instruction &I : *Blocks[Next]) {
      ++Own.Instructions;
      Own.Hash = hash_combine(Own.Hash, I.getOpcode(), I.getType());
      for (const Value *Operand : I.operand_values())
        Own.Hash = hash_combine(
            Own.Hash, isa<Constant>(Operand) ? Operand : nullptr,
            Numbers.try_emplace(Operand, Numbers.size()).first->second);
      Own.UsesTiles |= I.getType()->isX86_AMXTy();
    }
  }
  Own.Blocks = Blocks.takeVector();
  return Own;
}

/// The temporaries that only the kernel uses leave the caller's frame.
void takeTemporaries(Function &Outlined) {
  auto &Call = *cast<CallInst>(Outlined.user_back());
  for (auto [Given, Own] : zip(Call.args(), Outlined.args()))
    if (auto *Local = dyn_cast<AllocaInst>(Given);
        Local && Local->hasOneUse() && Local->isStaticAlloca()) {
      Given = PoisonValue::get(Local->getType());
      Local->moveBefore(Outlined.getEntryBlock().begin());
      Local->setDebugLoc({});
      Own.replaceAllUsesWith(Local);
    }
}

Function *extract(const Kernel &Own, const CodeExtractorAnalysisCache &Cache) {
  CodeExtractor Extractor(Own.Blocks, nullptr, /*AggregateArgs=*/false, nullptr,
                          nullptr, nullptr, /*AllowVarArgs=*/false,
                          /*AllowAlloca=*/true, nullptr, "matlens");
  Function *Outlined = Extractor.extractCodeRegion(Cache);
  if (!Outlined)
    return nullptr;
  Outlined->removeFnAttr(Attribute::AlwaysInline);
  Outlined->addFnAttr(Attribute::NoInline);
  Outlined->setDoesNotThrow();
  Outlined->addFnAttr(KernelMark);
  takeTemporaries(*Outlined);
  removeTags(*Outlined);
  return Outlined;
}

void mergeEqualKernels(ArrayRef<Function *> Outlined) {
  GlobalNumberState Globals;
  SmallVector<Function *, 1> Kept;
  for (Function *New : Outlined) {
    auto *Same = find_if(Kept, [&](const Function *Other) {
      return FunctionComparator(New, Other, &Globals).compare() == 0;
    });
    if (Same == Kept.end()) {
      Kept.push_back(New);
      continue;
    }
    New->replaceAllUsesWith(*Same);
    New->eraseFromParent();
  }
}

} // namespace

void markKernels(const Graph &G, bool HasSmallSizesApart) {
  SmallPtrSet<const Instruction *, 8> OfRunTimeSize;
  for (const Node &N : G.Nodes)
    if (N.Size.isDynamic())
      OfRunTimeSize.insert(N.Anchor);
  for (const RaisedNest &Nest : G.Nests) {
    LLVMContext &Context = Nest.Anchor->getContext();
    // The anchor of the splats is just before.
    BasicBlock *Before = Nest.Anchor->getParent();
    BasicBlock *Own = Before->splitBasicBlock(Nest.Anchor->getPrevNode());
    Own->splitBasicBlock(Nest.Anchor->getNextNode());
    SmallVector<Metadata *, 1> Always;
    if (HasSmallSizesApart && OfRunTimeSize.contains(Nest.Anchor))
      Always.push_back(MDString::get(Context, "always"));
    Before->getTerminator()->setMetadata(StartMark,
                                         MDNode::get(Context, Always));
    Own->getTerminator()->setMetadata(EndMark, MDNode::get(Context, {}));
  }
}

bool outlineKernels(Module &M) {
  MapVector<Function *, std::vector<Kernel>> Kernels;
  std::map<size_t, unsigned> Alike;
  for (Function &F : M)
    for (BasicBlock &Block : F)
      if (Instruction *Branch = Block.getTerminator();
          Branch->hasMetadata(StartMark))
        ++Alike[Kernels[&F].emplace_back(kernelFrom(*Branch)).Hash];

  // The extractor's cache names locals that move into the kernels, so none is
  // erased before all are out.
  MapVector<size_t, SmallVector<Function *, 2>> ByHash;
  for (auto &[F, All] : Kernels) {
    CodeExtractorAnalysisCache Cache(*F);
    for (const Kernel &Own : All) {
      bool IsShared =
          Alike[Own.Hash] > 1 && Own.Instructions >= MinSharedInstructions;
      if ((Own.IsAlwaysOutlined || IsShared) && !Own.UsesTiles)
        if (Function *New = extract(Own, Cache))
          ByHash[Own.Hash].push_back(New);
    }
  }
  for (ArrayRef<Function *> Outlined : make_second_range(ByHash))
    mergeEqualKernels(Outlined);
  return !ByHash.empty();
}

bool isOutlinedKernel(const Function &F) {
  return F.hasFnAttribute(KernelMark);
}

} // namespace matlens
