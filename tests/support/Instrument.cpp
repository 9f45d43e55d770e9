// matlens-instrument IN.ll VECTOR_BITS M N K
//
// Writes a program that calls each function `f_*` of IN.ll, and prints the data
// work that it executes, by the rules of docs/counts.md. It shares no code with
// the counter. The functions take M, N and K for parameters of those names, and
// the same three in a struct `d`; any other pointer leads to zeros.

#include "tests/property/Rules.h"

#include "llvm/IRReader/IRReader.h"
#include "llvm/Support/SourceMgr.h"

#include <set>

using namespace llvm;

namespace {

enum Figure { Loads, Stores, Compute, Shuffles, Read, Written, Flops, IntOps };
using Figures = std::array<uint64_t, IntOps + 1>;

constexpr uint64_t BufferBytes = 8 << 20;

unsigned lanesOf(const Value *V) {
  auto *Vector = dyn_cast<FixedVectorType>(V->getType());
  return Vector ? Vector->getNumElements() : 1;
}

bool isReal(const Value *V) { return V->getType()->isFPOrFPVectorTy(); }

bool touchesReals(const Instruction &I) {
  return isReal(&I) || any_of(I.operand_values(), isReal);
}

/// Or to a length, or to a branch.
bool leadsToAddress(const Instruction &I, std::set<const Value *> &Seen) {
  return any_of(I.users(), [&](const User *U) {
    return isa<GetElementPtrInst, IntToPtrInst, MemIntrinsic, BranchInst>(U) ||
           (U->getType()->isIntegerTy() && Seen.insert(U).second &&
            leadsToAddress(*cast<Instruction>(U), Seen));
  });
}

/// As a store does, masked or not.
bool writesData(const Instruction &I) {
  return isa<StoreInst>(I) || (isa<IntrinsicInst>(I) && I.mayWriteToMemory() &&
                               I.getOperand(0)->getType()->isVectorTy());
}

bool comesFromData(const Value *V, std::set<const Value *> &Seen) {
  auto *I = dyn_cast<Instruction>(V);
  if (!I || I->getType()->isPtrOrPtrVectorTy() || !Seen.insert(I).second)
    return false;
  if (std::set<const Value *> Users; isa<LoadInst>(I))
    return isReal(I) || !leadsToAddress(*I, Users);
  return I->mayReadFromMemory() || touchesReals(*I) ||
         any_of(I->operand_values(),
                [&](const Value *Own) { return comesFromData(Own, Seen); });
}

bool goesToData(const Instruction &I, std::set<const Value *> &Seen) {
  return Seen.insert(&I).second && any_of(I.users(), [&](const User *U) {
           auto &Next = *cast<Instruction>(U);
           return writesData(Next) || isa<ReturnInst>(Next) ||
                  (touchesReals(Next) &&
                   (!isa<CallBase>(Next) || isa<IntrinsicInst>(Next))) ||
                  (Next.getType()->isIntOrIntVectorTy() &&
                   goesToData(Next, Seen));
         });
}

bool isData(const Instruction &I) {
  auto *Call = dyn_cast<CallBase>(&I);
  if (I.isTerminator() || isa<PHINode, FreezeInst, LifetimeIntrinsic>(I) ||
      (Call && (!Call->getCalledFunction() ||
                !Call->getCalledFunction()->isDeclaration())))
    return false;
  std::set<const Value *> Before, After;
  if (isa<StoreInst>(I)) {
    // Eigen keeps sizes and strides in structs on the stack.
    const Value *Stored = I.getOperand(0);
    bool IsKeptSize =
        Stored->getType()->isIntegerTy(64) && !comesFromData(Stored, Before) &&
        isa<AllocaInst>(I.getOperand(1)->stripInBoundsConstantOffsets());
    return !Stored->getType()->isPtrOrPtrVectorTy() && !IsKeptSize;
  }
  return touchesReals(I) || writesData(I) ||
         (comesFromData(&I, Before) && goesToData(I, After));
}

bool isLaneUsed(const Value *V, unsigned Lane,
                std::set<std::pair<const Value *, unsigned>> &Seen) {
  return Seen.emplace(V, Lane).second && any_of(V->uses(), [&](const Use &U) {
           auto *Next = cast<Instruction>(U.getUser());
           auto *Index = dyn_cast<ConstantInt>(*std::prev(Next->op_end()));
           if (auto *Shuffle = dyn_cast<ShuffleVectorInst>(Next))
             return any_of(
                 enumerate(Shuffle->getShuffleMask()), [&](auto Picked) {
                   return Picked.value() ==
                              int(Lane + U.getOperandNo() * lanesOf(V)) &&
                          isLaneUsed(Next, Picked.index(), Seen);
                 });
           if (isa<ExtractElementInst>(Next) && Index)
             return Index->equalsInt(Lane);
           if (isa<InsertElementInst>(Next) && Index && Index->equalsInt(Lane))
             return false;
           auto *Call = dyn_cast<CallBase>(Next);
           return lanesOf(Next) != lanesOf(V) ||
                  (Call && (!isa<IntrinsicInst>(Call) ||
                            Call->getCalledFunction()->isTargetIntrinsic())) ||
                  isLaneUsed(Next, Lane, Seen);
         });
}

uint64_t arithmeticOf(const Instruction &I) {
  if (I.getType()->isIntOrIntVectorTy(1))
    return 0;
  uint64_t Lanes = count_if(seq(lanesOf(&I)), [&](unsigned Lane) {
    std::set<std::pair<const Value *, unsigned>> Seen;
    return !I.getType()->isVectorTy() || isLaneUsed(&I, Lane, Seen);
  });
  auto *Call = dyn_cast<CallBase>(&I);
  if (!Call)
    return isa<BinaryOperator>(I) ? Lanes : 0;
  StringRef Name = Call->getCalledFunction()->getName();
  if (Name.starts_with("llvm.vector.reduce."))
    return lanesOf(*std::prev(Call->arg_end())) + Call->arg_size() - 2;
  if (Name.starts_with("llvm.fabs") || Name.starts_with("llvm.copysign") ||
      Name.contains(".cmp."))
    return 0;
  bool IsFused = Name.starts_with("llvm.fma.") || Name.contains("fmuladd");
  return Lanes * (IsFused ? 2 : 1);
}

class Instrumenter {
public:
  Instrumenter(Module &M, unsigned VectorBits)
      : M(M), VectorBits(VectorBits), B(M.getContext()),
        Sums(zeros(sizeof(Figures))) {}

  void countIn(BasicBlock &Block) {
    matlens::property::Rules Rules(M.getDataLayout(), VectorBits, 0);
    Figures Own{};
    SmallVector<MemIntrinsic *> Moves;
    for (Instruction &I : Block) {
      if (auto *Move = dyn_cast<MemIntrinsic>(&I))
        Moves.push_back(Move);
      if (isa<MemIntrinsic>(I) || !isData(I))
        continue;
      matlens::report::Counts Cost = costOfOpenMask(I);
      if (Cost.operations() == 0)
        Cost = Rules.costOf(I);
      Figures More{Cost.Loads,    Cost.Stores,      Cost.Compute,
                   Cost.Shuffles, Cost.BytesLoaded, Cost.BytesStored};
      if (isa<CallBase>(I) && !isa<IntrinsicInst>(I))
        More[Compute] = 1;
      if (More[Compute])
        More[touchesReals(I) ? Flops : IntOps] = arithmeticOf(I);
      for (auto [Sum, Added] : zip(Own, More))
        Sum += Added;
    }
    Found.push_back({&Block, Own, Moves});
  }

  /// Comes after all blocks have been looked at, since it adds to them.
  void insertCounters() {
    for (auto &[Block, Own, Moves] : Found) {
      B.SetInsertPoint(Block->getTerminator());
      for (auto [Which, Amount] : enumerate(Own))
        if (Amount)
          add(Figure(Which), B.getInt64(Amount));
      for (MemIntrinsic *Move : Moves)
        countMove(*Move);
    }
  }

  void addMain(const std::array<int, 3> &Sizes) {
    auto *Main = Function::Create(FunctionType::get(B.getInt32Ty(), false),
                                  Function::ExternalLinkage, "main", M);
    B.SetInsertPoint(BasicBlock::Create(M.getContext(), "", Main));
    auto *Given = ConstantDataArray::get(M.getContext(), Sizes);
    auto *Struct = new GlobalVariable(M, Given->getType(), true,
                                      GlobalValue::InternalLinkage, Given);
    std::vector<Value *> Buffers;
    FunctionCallee Print = M.getOrInsertFunction(
        "printf", FunctionType::get(B.getInt32Ty(), {B.getPtrTy()}, true));
    for (Function &F : M) {
      if (!F.getName().starts_with("f_"))
        continue;
      SmallVector<Value *> Arguments;
      for (Argument &A : F.args()) {
        while (Buffers.size() <= A.getArgNo())
          Buffers.push_back(zeros(BufferBytes));
        if (!A.getType()->isPointerTy())
          Arguments.push_back(ConstantInt::get(
              A.getType(), Sizes.at(StringRef("mnk").find(A.getName()))));
        else
          Arguments.push_back(A.getName() == "d" ? Struct
                                                 : Buffers[A.getArgNo()]);
      }
      B.CreateMemSet(Sums, B.getInt8(0), sizeof(Figures), Align(8));
      B.CreateCall(&F, Arguments);
      SmallVector<Value *> Printed{B.CreateGlobalString(
          F.getName().str() + " %lu %lu %lu %lu %lu %lu %lu %lu\n")};
      for (unsigned Which : seq(Figures().size()))
        Printed.push_back(B.CreateLoad(B.getInt64Ty(), sumOf(Figure(Which))));
      B.CreateCall(Print, Printed);
    }
    B.CreateRet(B.getInt32(0));
  }

private:
  GlobalVariable *zeros(uint64_t Bytes) {
    auto *Zeros = Constant::getNullValue(ArrayType::get(B.getInt8Ty(), Bytes));
    auto *New = new GlobalVariable(M, Zeros->getType(), false,
                                   GlobalValue::InternalLinkage, Zeros);
    New->setAlignment(Align(64));
    return New;
  }

  /// A mask that is not a constant counts as full.
  matlens::report::Counts costOfOpenMask(const Instruction &I) const {
    auto *Call = dyn_cast<IntrinsicInst>(&I);
    StringRef Name = Call ? Call->getCalledFunction()->getName() : "";
    if (!Name.consume_front("llvm.masked."))
      return {};
    bool Writes = I.getType()->isVoidTy();
    bool IsContiguous = Name.starts_with("load") || Name.starts_with("store");
    if (IsContiguous && isa<Constant>(I.getOperand(1 + Writes)))
      return {};
    const Value *Moved = Writes ? I.getOperand(0) : &I;
    uint64_t Bytes = M.getDataLayout().getTypeStoreSize(Moved->getType());
    uint64_t Accesses =
        IsContiguous ? divideCeil(8 * Bytes, VectorBits) : lanesOf(Moved);
    if (Writes)
      return {.Stores = Accesses, .BytesStored = Bytes};
    return {.Loads = Accesses, .BytesLoaded = Bytes};
  }

  Value *sumOf(Figure Which) {
    return B.CreateConstGEP1_32(B.getInt64Ty(), Sums, Which);
  }

  void add(Figure Which, Value *Amount) {
    B.CreateStore(
        B.CreateAdd(B.CreateLoad(B.getInt64Ty(), sumOf(Which)), Amount),
        sumOf(Which));
  }

  void countMove(MemIntrinsic &Move) {
    B.SetInsertPoint(&Move);
    Value *Bytes = B.CreateZExt(Move.getLength(), B.getInt64Ty());
    Value *Registers =
        B.CreateUDiv(B.CreateAdd(Bytes, B.getInt64(VectorBits / 8 - 1)),
                     B.getInt64(VectorBits / 8));
    add(Stores, Registers);
    add(Written, Bytes);
    if (isa<MemTransferInst>(Move)) {
      add(Loads, Registers);
      add(Read, Bytes);
    }
  }

  Module &M;
  unsigned VectorBits;
  IRBuilder<> B;
  GlobalVariable *Sums;
  std::vector<std::tuple<BasicBlock *, Figures, SmallVector<MemIntrinsic *>>>
      Found;
};

} // namespace

int main(int Count, char **Words) {
  LLVMContext Context;
  SMDiagnostic Problem;
  std::unique_ptr<Module> M =
      Count == 6 ? parseIRFile(Words[1], Problem, Context) : nullptr;
  if (!M) {
    errs() << "usage: matlens-instrument IN.ll VECTOR_BITS M N K\n";
    return 1;
  }
  auto Number = [&](int Index) {
    int Value = 0;
    StringRef(Words[Index]).getAsInteger(10, Value);
    return Value;
  };
  Instrumenter Meter(*M, Number(2));
  for (Function &F : *M) {
    F.removeFnAttr(Attribute::Memory);
    for (BasicBlock &Block : F)
      Meter.countIn(Block);
  }
  Meter.insertCounters();
  Meter.addMain({Number(3), Number(4), Number(5)});
  outs() << *M;
}
