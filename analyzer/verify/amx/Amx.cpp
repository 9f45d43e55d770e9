#include "analyzer/verify/amx/Amx.h"

#include "analyzer/verify/Jit.h"
#include "analyzer/verify/amx/Trap.h"
#include "include/matlens/amx.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/TargetParser/Host.h"

using namespace llvm;

namespace matlens::run {
namespace {

struct ProductIntrinsic {
  StringLiteral Name;
  TileProduct Kind;
  StringLiteral Feature;
};

constexpr std::array<ProductIntrinsic, 6> Products = {{
    {"llvm.x86.tdpbssd.internal", TileProduct::SS, "amx-int8"},
    {"llvm.x86.tdpbsud.internal", TileProduct::SU, "amx-int8"},
    {"llvm.x86.tdpbusd.internal", TileProduct::US, "amx-int8"},
    {"llvm.x86.tdpbuud.internal", TileProduct::UU, "amx-int8"},
    {"llvm.x86.tdpbf16ps.internal", TileProduct::Bf16, "amx-bf16"},
    {"llvm.x86.tdpfp16ps.internal", TileProduct::Fp16, "amx-fp16"},
}};

// What the rewritten code calls. Sizes arrive as 64-bit numbers.

TileShape legalShape(Watcher *W, unsigned Rows, unsigned Bytes) {
  if (Error E = checkShape({Rows, Bytes}))
    W->Object(toString(std::move(E)));
  return {Rows, Bytes};
}

/// A register keeps the shape that it was configured with, whatever a use says.
void expectShape(Watcher *W, const Tile &T, StringRef Role, TileShape Stated) {
  if (T.Shape != Stated)
    W->Object(
        formatv("it uses a tile of {0} rows by {1} bytes as {2} of {3} by {4}",
                T.Shape.Rows, T.Shape.Bytes, Role, Stated.Rows, Stated.Bytes));
}

void zeroTile(Watcher *W, Tile *Result, uint64_t Rows, uint64_t Bytes) {
  *Result = {legalShape(W, Rows, Bytes)};
}

void loadTile(Watcher *W, Tile *Result, uint64_t Rows, uint64_t Bytes,
              uint64_t Address, uint64_t Stride, uint64_t Local,
              uint64_t LocalBytes) {
  *Result = {legalShape(W, Rows, Bytes)};
  for (unsigned R = 0; R < Rows; ++R, Address += Stride) {
    W->check({Address, Address + Bytes}, /*Writes=*/false,
             {Local, Local + LocalBytes});
    std::copy_n(Memory::bytesAt(Address), Bytes, Result->Rows[R].begin());
  }
}

void storeTile(Watcher *W, uint64_t Rows, uint64_t Bytes, uint64_t Address,
               uint64_t Stride, const Tile *Stored, uint64_t Local,
               uint64_t LocalBytes) {
  expectShape(W, *Stored, "a stored tile", legalShape(W, Rows, Bytes));
  for (unsigned R = 0; R < Rows; ++R, Address += Stride) {
    W->check({Address, Address + Bytes}, /*Writes=*/true,
             {Local, Local + LocalBytes});
    std::copy_n(Stored->Rows[R].begin(), Bytes, Memory::bytesAt(Address));
  }
}

void multiply(Watcher *W, Tile *Result, uint64_t Rows, uint64_t Bytes,
              uint64_t InnerBytes, const Tile *Sum, const Tile *Left,
              const Tile *Right, TileProduct Kind) {
  if (Sum == Left || Sum == Right || Left == Right)
    W->Object("it uses one tile as two operands of a multiply");
  expectShape(W, *Sum, "an accumulator", legalShape(W, Rows, Bytes));
  expectShape(W, *Left, "a left operand", legalShape(W, Rows, InnerBytes));
  expectShape(W, *Right, "a right operand",
              legalShape(W, InnerBytes / 4, Bytes));
  *Result = *Sum;
  multiplyTiles(Kind, *Result, *Left, *Right);
}

void copyTile(Tile *To, const Tile *From) { *To = *From; }

bool touchesTiles(const Instruction &I) {
  return I.getType()->isX86_AMXTy() || any_of(I.operands(), [](const Value *V) {
           return V->getType()->isX86_AMXTy();
         });
}

class Rewriter {
public:
  Rewriter(LLVMContext &Context, TileStore &Tiles, Watcher &W)
      : B(Context), Tiles(Tiles), W(W) {}

  Error rewrite(Instruction &I);

private:
  Value *placeOf(const Value *V);
  void call(auto *Callee, ArrayRef<Value *> Arguments) {
    callHost(B, B.getVoidTy(), reinterpret_cast<void *>(Callee), Arguments);
  }
  void rewritePhi(PHINode &Phi);
  void appendLocal(Value *Pointer, SmallVectorImpl<Value *> &Arguments);

  IRBuilder<> B;
  TileStore &Tiles;
  Watcher &W;
  DenseMap<const Value *, Tile *> Places;
};

Value *Rewriter::placeOf(const Value *V) {
  Tile *&Place = Places[V];
  if (!Place)
    Place = &Tiles.emplace_back();
  return hostAddress(B, Place);
}

/// The value waits in a second place, since all phis read before any writes.
void Rewriter::rewritePhi(PHINode &Phi) {
  Value *Waiting = hostAddress(B, &Tiles.emplace_back());
  for (auto [Block, Incoming] : zip(Phi.blocks(), Phi.incoming_values())) {
    B.SetInsertPoint(Block->getTerminator());
    call(copyTile, {Waiting, placeOf(Incoming)});
  }
  B.SetInsertPoint(Phi.getParent()->getFirstInsertionPt());
  call(copyTile, {placeOf(&Phi), Waiting});
}

void Rewriter::appendLocal(Value *Pointer,
                           SmallVectorImpl<Value *> &Arguments) {
  auto [Start, Size] = localOf(B, Pointer);
  Arguments.append({Start, Size});
}

Error Rewriter::rewrite(Instruction &I) {
  if (auto *Phi = dyn_cast<PHINode>(&I)) {
    rewritePhi(*Phi);
    return Error::success();
  }
  auto *Call = dyn_cast<IntrinsicInst>(&I);
  StringRef Name =
      Call ? Call->getCalledFunction()->getName() : I.getOpcodeName();
  auto NoRule = [&] {
    return createStringError("the AMX emulator has no rule for `" + Name + "`");
  };
  if (!Call)
    return NoRule();

  B.SetInsertPoint(Call);
  SmallVector<Value *> Arguments{hostAddress(B, &W)};
  if (Call->getType()->isX86_AMXTy())
    Arguments.push_back(placeOf(Call));
  for (Value *V : Call->args())
    Arguments.push_back(V->getType()->isX86_AMXTy() ? placeOf(V)
                        : V->getType()->isIntegerTy()
                            ? B.CreateZExt(V, B.getInt64Ty())
                            : V);

  const auto *Product =
      find_if(Products, [&](auto &P) { return P.Name == Name; });
  if (Product != Products.end()) {
    Arguments.push_back(B.getInt32(to_underlying(Product->Kind)));
    call(multiply, Arguments);
  } else if (Name == "llvm.x86.tilezero.internal") {
    call(zeroTile, Arguments);
  } else if (Name == "llvm.x86.tileloadd64.internal") {
    appendLocal(Call->getArgOperand(2), Arguments);
    call(loadTile, Arguments);
  } else if (Name == "llvm.x86.tilestored64.internal") {
    appendLocal(Call->getArgOperand(2), Arguments);
    call(storeTile, Arguments);
  } else {
    return NoRule();
  }
  return Error::success();
}

} // namespace

bool usesAmx(const Module &M) {
  return any_of(M, [](const Function &F) {
    return F.getName() == "llvm.x86.ldtilecfg" ||
           any_of(instructions(F), touchesTiles);
  });
}

bool enableAmxFor(const Module &M) {
  StringMap<bool> Has = sys::getHostCPUFeatures();
  return Has.lookup("amx-tile") &&
         all_of(Products,
                [&](const ProductIntrinsic &P) {
                  return Has.lookup(P.Feature) ||
                         !M.getFunction(P.Name.drop_back(strlen(".internal")));
                }) &&
         matlens_request_amx() == 0;
}

std::optional<std::string>
prepareMachineCode(const Module &M,
                   std::function<void(const std::string &)> Object) {
  if (!usesAmx(M) || enableAmxFor(M))
    return "native";
  if (!canTrapAmx())
    return std::nullopt;
  trapAmx(std::move(Object));
  return "machine code under a trap";
}

Error emulateAmx(Module &Program, TileStore &Tiles, Watcher &W) {
  SmallVector<Instruction *> Replaced;
  for (Function &F : Program)
    for (Instruction &I : instructions(F))
      if (touchesTiles(I))
        Replaced.push_back(&I);
  Rewriter Rewrite(Program.getContext(), Tiles, W);
  for (Instruction *I : Replaced)
    if (Error E = Rewrite.rewrite(*I))
      return E;
  for (Instruction *I : Replaced)
    I->dropAllReferences();
  for (Instruction *I : Replaced)
    I->eraseFromParent();
  return Error::success();
}

} // namespace matlens::run
