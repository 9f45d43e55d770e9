#include "lowering/targets/Builder.h"

#include "llvm/IR/MDBuilder.h"

using namespace llvm;

namespace matlens {
namespace {

/// The planner has sized the loop's body to the registers already.
MDNode *leaveLoopAlone(LLVMContext &Context) {
  auto *One = ConstantInt::get(Type::getInt32Ty(Context), 1);
  MDNode *Loop = MDNode::getDistinct(
      Context,
      {nullptr,
       MDNode::get(Context, MDString::get(Context, "llvm.loop.unroll.disable")),
       MDNode::get(Context, {MDString::get(Context, "llvm.loop.isvectorized"),
                             ConstantAsMetadata::get(One)})});
  Loop->replaceOperandWith(0, Loop);
  return Loop;
}

} // namespace

Type *stripType(Type *Element, unsigned Lanes) {
  return Lanes == 1 ? Element : FixedVectorType::get(Element, Lanes);
}

Builder::Builder(Function &F, const Graph &G)
    : IRBuilder(F.getContext(), NoFolder(),
                IRBuilderCallbackInserter(
                    [this](Instruction *I) { setTag(*I, Current); })),
      G(G) {
  setIsFPConstrained(F.hasFnAttribute(Attribute::StrictFP));
}

Builder::Scope::Scope(Builder &B, Tag T)
    : B(B), OuterTag(std::exchange(B.Current, T)),
      OuterLocation(B.getCurrentDebugLocation()),
      OuterFlags(B.getFastMathFlags()) {
  const Node &N = B.G[T.Node];
  B.SetCurrentDebugLocation(N.Origin ? N.Origin->getDebugLoc() : DebugLoc());
  B.setFastMathFlags(N.Flags);
}

Builder::Scope::~Scope() {
  B.Current = OuterTag;
  B.SetCurrentDebugLocation(OuterLocation);
  B.setFastMathFlags(OuterFlags);
}

IRBuilder<> Builder::untagged() {
  // IRBuilder cannot be moved, and takes its location from the next
  // instruction.
  return IRBuilder<>(GetInsertBlock(), GetInsertPoint());
}

void Builder::moveTo(Instruction *Before) {
  DebugLoc Location = getCurrentDebugLocation();
  SetInsertPoint(Before);
  SetCurrentDebugLocation(Location);
}

BranchInst *Builder::split() {
  Instruction *Next = &*GetInsertPoint();
  BasicBlock *Head = GetInsertBlock();
  if (Head->hasAddressTaken()) {
    Head->splitBasicBlock(Next);
  } else {
    // Moving the head, not the tail, keeps a long block's many splits linear.
    BasicBlock *Tail = Head;
    Head = Tail->splitBasicBlockBefore(Next);
    Head->takeName(Tail);
  }
  moveTo(Next);
  return cast<BranchInst>(Head->getTerminator());
}

Values Builder::repeat(uint64_t Trips, uint64_t Step, Values Carried,
                       function_ref<Values(Index, Values)> Body) {
  if (Trips < 2)
    return Trips == 0 ? Carried : Body({}, Carried);

  BranchInst *Enter = split();
  Instruction *After = &*GetInsertPoint();
  BasicBlock *Loop = BasicBlock::Create(
      Context, "matrix.loop", After->getFunction(), After->getParent());
  Enter->setSuccessor(0, Loop);

  IRBuilder<> Control(Loop);
  Control.SetCurrentDebugLocation(getCurrentDebugLocation());
  Carried.push_back(getInt64(0));
  Values Phis;
  for (Value *First : Carried) {
    PHINode *Phi = Control.CreatePHI(First->getType(), 2);
    Phi->addIncoming(First, Enter->getParent());
    Phis.push_back(Phi);
  }
  auto *Counter = cast<PHINode>(Phis.pop_back_val());
  auto *Next = cast<Instruction>(
      Control.CreateAdd(Counter, getInt64(Step), "", true, true));
  BranchInst *Back =
      Control.CreateCondBr(Control.CreateICmpNE(Next, getInt64(Trips * Step)),
                           Loop, After->getParent());
  Back->setMetadata(LLVMContext::MD_loop, leaveLoopAlone(Context));

  moveTo(Next);
  Values Results = Body({0, Counter, Step}, Phis);
  Counter->addIncoming(Next, Back->getParent());
  for (auto [Phi, Result] : zip_equal(Phis, Results))
    cast<PHINode>(Phi)->addIncoming(Result, Back->getParent());
  moveTo(After);
  return Results;
}

void Builder::forEachTile(Shape Space, Shape Tile,
                          function_ref<void(const Window &)> Body) {
  auto Cut = [&](unsigned Size, unsigned Step,
                 function_ref<void(Index, unsigned)> Piece) {
    repeat(Size / Step, Step, {}, [&](Index At, const Values &None) {
      Piece(At, Step);
      return None;
    });
    if (unsigned Rest = Size % Step)
      Piece({Size - Rest}, Rest);
  };
  Cut(Space.Columns, Tile.Columns, [&](Index Column, unsigned Columns) {
    Cut(Space.Rows, Tile.Rows, [&](Index Row, unsigned Rows) {
      Body({Row, Column, {Rows, Columns}});
    });
  });
}

void Builder::when(Value *Condition, function_ref<void()> Body) {
  BranchInst *Plain = split();
  Instruction *After = &*GetInsertPoint();
  BasicBlock *Join = After->getParent();
  BasicBlock *Then =
      BasicBlock::Create(Context, "matrix.overlap", Join->getParent(), Join);
  moveTo(Plain);
  CreateCondBr(Condition, Then, Join,
               MDBuilder(Context).createUnlikelyBranchWeights());
  Plain->removeFromParent();
  Plain->insertInto(Then, Then->end());

  moveTo(Plain);
  Body();
  moveTo(After);
}

} // namespace matlens
