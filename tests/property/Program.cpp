// The frame of a program: its settings, its control flow and its signature.

#include "tests/property/Generator.h"

#include "analyzer/verify/Jit.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace matlens::property {

Generator::Generator(Row &Numbers, LLVMContext &Context)
    : Result{.IR = std::make_unique<Module>("", Context)}, Settings(Numbers),
      C(Numbers), B(Context) {
  cantFail(run::retargetToHost(*Result.IR));
  Draft = Function::Create(FunctionType::get(B.getVoidTy(), false),
                           Function::ExternalLinkage, "draft", *Result.IR);
  B.SetInsertPoint(newBlock("entry"));
  chooseSettings();
  Settings = C;
}

void Generator::chooseSettings() {
  Options &Opts = Result.Lowering;
  Opts.Goal = Goals[C.pick(Goals.size())];
  Opts.Order = C.oneIn(3) ? Layout::RowMajor : Layout::ColumnMajor;
  Opts.CheckStages = true;
  Opts.VectorBits = C.among({128, 256, 512});
  TileSize Tile{1 + C.pick(20), 1 + C.pick(6), 1 + C.pick(4)};
  if (C.oneIn(4))
    Opts.Tiles[Target::Tiles] = Tile;
  Opts.Contract = C.oneIn(16);
  Opts.Reassoc = C.oneIn(16);

  UsualElement = anyElement();
  MaxDimension = C.among({3, 4, 5, 6, 9, 9, 13, 20, 35, 70});
  NoAliasInFour = C.among({4, 2, 0, 0});
  unsigned Flags = C.pick(10);
  UsualFlags.setAllowContract(Flags == 5 || Flags == 6);
  UsualFlags.setAllowReassoc(Flags == 6);
  if (Flags == 7)
    UsualFlags.setFast();
  MixFlags = Flags >= 8;

  Opts.AllowAmx = Opts.Goal == Target::Auto && C.oneIn(4);
  if (hasUnit(Opts.Goal) || Opts.AllowAmx)
    chooseUnitSettings();
}

/// Makes most products suit the unit, by their operands or by `--narrow`.
void Generator::chooseUnitSettings() {
  Options &Opts = Result.Lowering;
  bool IsCooperative = Opts.Goal == Target::SpirvKhr;
  Opts.Tiles.clear();
  if (Opts.Goal == Target::Spirv && C.oneIn(3))
    Opts.SubgroupSize = 8;
  MaxDimension = C.among({3, 9, 20, 20, 35, 35, 70});

  UsuallySigned = !C.oneIn(3);
  unsigned Kind = C.pick(8);
  if (Kind < 3) {
    UnitElement = B.getInt8Ty();
    UsualElement = C.oneIn(4) ? B.getIntNTy(8 << C.pick(4)) : B.getInt32Ty();
  } else if (Kind < 6) {
    UnitElement =
        C.oneIn(IsCooperative ? 16 : 2) ? B.getBFloatTy() : B.getHalfTy();
    UsualElement =
        oneIn(6) ? C.among({UnitElement, B.getDoubleTy()}) : B.getFloatTy();
  } else {
    using enum UnitType;
    Opts.Narrow =
        IsCooperative && !C.oneIn(8) ? F16 : C.among({F16, Bf16, Tf32});
    if (!oneIn(4))
      UsualElement = oneIn(6) ? B.getDoubleTy() : B.getFloatTy();
  }
}

BasicBlock *Generator::newBlock(const char *Name) {
  return BasicBlock::Create(B.getContext(), Name, Draft);
}

void Generator::openBranch() {
  Value *Condition = condition();
  BasicBlock *Then = newBlock("then"), *Else = newBlock("else");
  Scopes.push_back({Matrices.size(), Scalars.size(), B.GetInsertBlock(), Else});
  B.CreateCondBr(Condition, Then, Else);
  B.SetInsertPoint(Then);
}

void Generator::closeBranch(const Scope &S) {
  BasicBlock *Join = newBlock("join");
  PHINode *Phi = nullptr;
  auto EndArm = [&](Shape Wanted) {
    Matrix M = operand(Wanted);
    if (!Phi)
      Phi = PHINode::Create(M.type(), 2, "", Join);
    Phi->addIncoming(M.V, B.GetInsertBlock());
    leave(S.Matrices, S.Scalars);
    B.CreateBr(Join);
    return M;
  };
  Shape Merged = EndArm({});
  B.SetInsertPoint(S.Exit);
  EndArm(Merged);
  B.SetInsertPoint(Join);
  keep(Merged, Phi);
}

void Generator::openLoop() {
  auto IsLoop = [](const Scope &S) { return S.Counter; };
  if (count_if(Scopes, IsLoop) == 2)
    return;
  SmallVector<Matrix, 2> Initial;
  for (unsigned Count = C.among({1, 2, 0, 1}); Initial.size() < Count;)
    Initial.push_back(operand(Initial.empty() ? Shape() : Initial[0]));

  // A loop that tests at its head may run no time at all.
  bool TestFirst = C.oneIn(3);
  unsigned Count = !TestFirst + C.pick(4), Kind = C.pick(3);
  Value *Trips = B.getInt64(Count);
  if (auto Outer = find_if(Scopes, IsLoop);
      Kind == 2 && Outer != Scopes.end()) {
    Trips = B.CreateAdd(Outer->Counter, B.getInt64(1));
  } else if (Kind == 1) {
    Trips = parameter(B.getInt64Ty(), "n", Count);
    Parameters.back().IsBound = true;
  }

  BasicBlock *Before = B.GetInsertBlock();
  Scope S{0, Scalars.size(), newBlock("loop"), newBlock("done")};
  B.CreateBr(S.Head);
  B.SetInsertPoint(S.Head);
  auto Carry = [&](Value *First) {
    PHINode *Phi = B.CreatePHI(First->getType(), 2);
    Phi->addIncoming(First, Before);
    return Phi;
  };
  S.Counter = Carry(B.getInt64(0));
  for (const Matrix &M : Initial)
    S.Carried.push_back(keep(M, Carry(M.V)));
  S.Matrices = Matrices.size();
  if (TestFirst) {
    BasicBlock *Body = newBlock("body");
    B.CreateCondBr(B.CreateICmpULT(S.Counter, Trips), Body, S.Exit);
    B.SetInsertPoint(Body);
  } else {
    S.Trips = Trips;
  }
  Scopes.push_back(std::move(S));
}

void Generator::closeLoop(const Scope &S) {
  SmallVector<Matrix, 2> Next;
  for (const Matrix &Phi : S.Carried) {
    switch (C.pick(4)) {
    case 0:
      Next.push_back(combined(Phi, operand(Phi)));
      break;
    case 1:
      Next.push_back(
          product(Phi, operand({Phi.Columns, Phi.Columns, Phi.Element})));
      break;
    case 2:
      Next.push_back(Phi.Rows == Phi.Columns ? transposed(Phi) : operand(Phi));
      break;
    default:
      Next.push_back(Phi);
    }
  }
  if (C.oneIn(2))
    std::ranges::reverse(Next);
  for (auto [Phi, Value] : zip(S.Carried, Next))
    cast<PHINode>(Phi.V)->addIncoming(Value.V, B.GetInsertBlock());

  // Where the test comes last, the whole body dominates what follows.
  if (!S.Trips || C.oneIn(2))
    leave(S.Matrices, S.Scalars);
  Value *Stepped = B.CreateNUWAdd(S.Counter, B.getInt64(1));
  S.Counter->addIncoming(Stepped, B.GetInsertBlock());
  if (S.Trips)
    B.CreateCondBr(B.CreateICmpULT(Stepped, S.Trips), S.Head, S.Exit);
  else
    B.CreateBr(S.Head);
  B.SetInsertPoint(S.Exit);

  // A use by a phi alone would leave the result of the loop unseen.
  bool UseLast = S.Trips && C.oneIn(2);
  for (const Matrix &M : UseLast ? Next : S.Carried)
    store(M, place(M, /*PreferOld=*/false));
}

void Generator::close() {
  if (Scopes.empty())
    return;
  Scope S = std::move(Scopes.back());
  Scopes.pop_back();
  if (S.Counter)
    closeLoop(S);
  else
    closeBranch(S);
}

/// Forgets the latest values, and stores nearly all that nothing uses.
void Generator::leave(size_t FirstMatrix, size_t FirstScalar) {
  for (const Matrix &M : drop_begin(Matrices, FirstMatrix))
    if (!isa<Constant>(M.V) && M.V->use_empty() && !C.oneIn(32))
      store(M, place(M, C.oneIn(3)));
  for (Value *V : drop_begin(Scalars, FirstScalar))
    if (V->use_empty()) {
      Place To = place({1, 1, V->getType()}, /*PreferOld=*/false);
      B.CreateAlignedStore(V, To.Pointer, To.Alignment);
    }
  Matrices.resize(FirstMatrix);
  Scalars.resize(FirstScalar);
}

/// Moves the draft into a function with the parameters that it has asked for.
Function *Generator::sign(Type *Returned) {
  SmallVector<Type *> Types;
  for (const Parameter &P : Parameters)
    Types.push_back(P.Placeholder->getType());
  Function *F = Function::Create(FunctionType::get(Returned, Types, false),
                                 Function::ExternalLinkage, "f", *Result.IR);
  F->splice(F->begin(), Draft);
  Draft->eraseFromParent();
  for (auto [P, A] : zip(Parameters, F->args())) {
    P.Placeholder->replaceAllUsesWith(&A);
    A.setName(P.Placeholder->getName());
    Result.Names.push_back(A.getName().str());
    if (P.IsNoAlias)
      A.addAttr(Attribute::NoAlias);
    if (P.Given)
      Result.Parameters[A.getArgNo()] = *P.Given;
    if (P.IsBound)
      Result.Bounds[A.getArgNo()] = *P.Given;
  }
  return F;
}

Program Generator::finish() {
  C = Settings;
  StringRef CPU = C.among({"x86-64", "x86-64-v3", "x86-64-v4", "znver5"});
  // Only the second of these multiplies halves.
  if (Result.Lowering.Goal == Target::Amx || Result.Lowering.AllowAmx)
    CPU = C.among<StringRef>(
        {"graniterapids", "graniterapids", "graniterapids", "sapphirerapids"});
  while (!Scopes.empty())
    close();
  auto Calls = [&](StringRef Prefix) {
    return any_of(*Result.IR, [&](const Function &F) {
      return F.getName().starts_with(Prefix);
    });
  };
  if (hasUnit(Result.Lowering.Goal) && !Calls("llvm.matrix.multiply"))
    addMultiply();
  // Without an intrinsic nothing has a shape, and there is nothing to lower.
  if (!Calls("llvm.matrix."))
    C.oneIn(3) ? addTranspose() : addMultiply();

  ReturnInst *Return = nullptr;
  if (C.oneIn(8) && !Matrices.empty() && Matrices.back().count() <= MaxWhole &&
      Matrices.back().backEndLoadsIt()) {
    Return = B.CreateRet(Matrices.back().V);
  } else {
    Return = B.CreateRetVoid();
  }
  B.SetInsertPoint(Return);
  leave(0, 0);
  C.dropRest();

  Value *Returned = Return->getReturnValue();
  Function *F = sign(Returned ? Returned->getType() : B.getVoidTy());
  if (Result.IR->getTargetTriple().isX86())
    F->addFnAttr("target-cpu", CPU);
  return std::move(Result);
}

Program generate(Recipe &R, LLVMContext &Context) {
  Generator G(R.front(), Context);
  for (Row &Numbers : drop_begin(R))
    G.addStatement(Numbers);
  return G.finish();
}

void Program::print(raw_ostream &OS) const {
  if (isWhole()) {
    OS << formatv("// -x {0} {1} -mllvm '-matlens={2}'\n{3}",
                  IsCxx ? "c++" : "c", join(ClangFlags, " "), PluginOptions,
                  Source);
    return;
  }
  OS << formatv("{0} --target {1} --layout {2} --vector-bits {3}",
                isNests() ? "//" : ";", nameOf(Lowering.Goal),
                nameOf(Lowering.Order), Lowering.VectorBits);
  for (auto [For, Tile] : Lowering.Tiles)
    OS << formatv(" --tile {0}={1}x{2}x{3}", nameOf(For), Tile.M, Tile.N,
                  Tile.K);
  OS << (Lowering.Contract ? " --contract" : "")
     << (Lowering.Reassoc ? " --reassoc" : "")
     << (Lowering.AllowAmx ? " --allow-amx" : "");
  if (Lowering.Narrow)
    OS << " --narrow " << nameOf(*Lowering.Narrow);
  if (Lowering.SubgroupSize)
    OS << " --subgroup-size " << Lowering.SubgroupSize;
  for (auto [Number, Value] : Parameters)
    OS << " --set " << Names[Number] << '=' << Value;
  if (isNests())
    OS << " --cpu " << Cpu << " -- " << join(ClangFlags, " ") << '\n' << Source;
  else
    OS << '\n' << *IR;
}

} // namespace matlens::property
