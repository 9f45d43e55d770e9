// LLVM 22 is not left to do this. At -O0 it builds the tile configuration from
// registers that it has yet to load, and it releases the tiles on every path
// out of a function, also on one that must run without AMX. For our code the
// job is easy: all tiles have the full shape, at most seven are live, and none
// outlives its group of sums. Each product configures the tiles and releases
// them.

#include "lowering/units/amx/Registers.h"

#include "lowering/emit/Bfloat.h"
#include "lowering/emit/Emitter.h"
#include "lowering/units/amx/Amx.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsX86.h"
#include "llvm/IR/Module.h"
#include "llvm/TargetParser/SubtargetFeature.h"
#include "llvm/TargetParser/X86TargetParser.h"

using namespace llvm;

namespace matlens {
namespace {

constexpr unsigned TileRegisters = 8;
// !matlens.tiles !{!"begin"}, or "end"
constexpr StringLiteral UseMark = "matlens.tiles";

bool isTile(const Value *V) { return V->getType()->isX86_AMXTy(); }

/// Byte 0 is the palette. Each tile has its bytes in a row at 16 + 2n, and its
/// rows at 48 + n.
Value *makeConfiguration(Module &M) {
  std::array<uint8_t, 64> Bytes{1};
  for (unsigned Tile : seq(TileRegisters)) {
    Bytes[16 + 2 * Tile] = 64;
    Bytes[48 + Tile] = 16;
  }
  return makeTable(M, ConstantDataArray::get(M.getContext(), Bytes));
}

/// Each intrinsic on tile values has a twin on register numbers.
Intrinsic::ID twinOf(const IntrinsicInst &Call) {
  StringRef Name = Call.getCalledFunction()->getName();
  Name.consume_back(".internal");
  return Intrinsic::lookupIntrinsicID(Name);
}

/// When it tunes for some CPUs without AMX, such as AMD's, the back end renames
/// registers after they are allocated, and takes live tiles for free ones.
void keepRegistersAsNamed(Function &F) {
  StringRef Tuned =
      F.getFnAttribute(F.hasFnAttribute("tune-cpu") ? "tune-cpu" : "target-cpu")
          .getValueAsString();
  SmallVector<StringRef> Features;
  if (X86::parseArchX86(Tuned) != X86::CK_None)
    X86::getFeaturesForCPU(Tuned, Features);
  F.addFnAttr("tune-cpu",
              is_contained(Features, "amx-tile") ? Tuned : "generic");
}

/// The unit's features change no calling convention, and the back end uses them
/// for the tile intrinsics alone.
void enableUnit(Function &F) {
  StringMap<bool> Has = featuresOf(F);
  if (Has.lookup("amx-tile"))
    return;
  SubtargetFeatures Features(
      F.getFnAttribute("target-features").getValueAsString());
  for (StringRef Feature : AmxReferenceFeatures)
    Features.AddFeature(Feature);
  F.addFnAttr("target-features", Features.getString());
  // The back end would call a routine that older runtime libraries lack.
  if (!Has.lookup("avx512bf16"))
    expandRoundingToBfloat(F);
}

class Assigner {
public:
  void run(Function &F) {
    for (BasicBlock *Block : ReversePostOrderTraversal(&F))
      visit(*Block);
    for (Instruction *I : make_first_range(Registers))
      I->dropAllReferences();
    for (Instruction *I : make_first_range(Registers))
      I->eraseFromParent();
    if (Configuration) {
      keepRegistersAsNamed(F);
      enableUnit(F);
    }
  }

private:
  /// Only the code between two marks is ours. Outside them, tiles are the
  /// user's own, with shapes and a configuration that the back end sees to.
  void visit(BasicBlock &Block) {
    bool IsOurs = any_of(predecessors(&Block), [&](BasicBlock *Before) {
      return EndsBetweenMarks.contains(Before);
    });
    for (Instruction &I : make_early_inc_range(Block))
      if (auto *Phi = dyn_cast<PHINode>(&I)) {
        follow(*Phi);
      } else if (const MDNode *Mark = I.getMetadata(UseMark)) {
        IsOurs = Mark->getOperand(0).equalsStr("begin");
        replaceMark(I, IsOurs);
      } else if (IsOurs && (isTile(&I) || any_of(I.operand_values(), isTile))) {
        rewrite(cast<IntrinsicInst>(I));
      }
    if (IsOurs)
      EndsBetweenMarks.insert(&Block);
  }

  /// A sum stays in its register all through its loop.
  void follow(PHINode &Phi) {
    for (Value *Incoming : Phi.incoming_values())
      if (auto *Known = Registers.find(dyn_cast<Instruction>(Incoming));
          Known != Registers.end()) {
        Registers.insert({&Phi, unsigned(Known->second)});
        return;
      }
  }

  void replaceMark(Instruction &Mark, bool Begins) {
    IRBuilder<> B(&Mark);
    if (!Configuration)
      Configuration = makeConfiguration(*Mark.getModule());
    if (Begins)
      B.CreateIntrinsic(Intrinsic::x86_ldtilecfg, Configuration);
    else
      B.CreateIntrinsic(Intrinsic::x86_tilerelease, {});
    Mark.eraseFromParent();
  }

  unsigned registerOf(Value *Tile) {
    return Registers.find(cast<Instruction>(Tile))->second;
  }

  void rewrite(IntrinsicInst &Call) {
    IRBuilder<> B(&Call);
    Values Tiles(make_filter_range(Call.args(), isTile));
    unsigned Own = Tiles.empty() ? countr_one(Busy) : registerOf(Tiles[0]);
    assert(Own < TileRegisters && "a group has more tiles than registers");
    Registers[&Call] = Own;
    Busy |= 1U << Own;

    Values Arguments{B.getInt8(Own)};
    for (Value *Factor : drop_begin(Tiles, !Tiles.empty())) {
      Arguments.push_back(B.getInt8(registerOf(Factor)));
      if (++Uses[Factor] == Factor->getNumUses())
        Busy &= ~(1U << registerOf(Factor));
    }
    // A load or a store has its address and stride after the shape.
    if (Call.arg_size() > 2 && Call.getArgOperand(2)->getType()->isPointerTy())
      append_values(Arguments, Call.getArgOperand(2), Call.getArgOperand(3));
    B.CreateIntrinsic(twinOf(Call), Arguments);
    if (!isTile(&Call))
      Busy &= ~(1U << Own);
  }

  SmallPtrSet<const BasicBlock *, 16> EndsBetweenMarks;
  MapVector<Instruction *, unsigned> Registers;
  /// How many multiplies have read each operand so far.
  DenseMap<const Value *, unsigned> Uses;
  /// One bit for each register.
  unsigned Busy = 0;
  Value *Configuration = nullptr;
};

} // namespace

void markTileUse(IRBuilderBase &&B, TileUse Which) {
  LLVMContext &Context = B.getContext();
  B.CreateIntrinsic(Intrinsic::donothing, {})
      ->setMetadata(
          UseMark,
          MDNode::get(Context, MDString::get(Context, Which == TileUse::Begins
                                                          ? "begin"
                                                          : "end")));
}

void assignTileRegisters(Function &F) { Assigner().run(F); }

} // namespace matlens
