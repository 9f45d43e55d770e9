#include "analyzer/verify/Regions.h"

#include "analyzer/verify/Jit.h"

#include "llvm/ADT/SmallSet.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace matlens::run {

// !matlens.region !{i32 ID, !"NAME"}
static constexpr StringLiteral Mark = "matlens.region";
static constexpr unsigned MaxListed = 3;

void markRegion(Instruction &I, unsigned Id, StringRef Name) {
  LLVMContext &Context = I.getContext();
  auto *Number = ConstantInt::get(Type::getInt32Ty(Context), Id);
  I.setMetadata(Mark, MDNode::get(Context, {ConstantAsMetadata::get(Number),
                                            MDString::get(Context, Name)}));
}

void unmarkRegions(Function &F) {
  for (Instruction &I : instructions(F))
    I.setMetadata(Mark, nullptr);
}

void RegionLog::addProbes(Function &F) {
  for (BasicBlock &Block : F) {
    SmallSet<unsigned, 8> Probed;
    for (Instruction &I : Block) {
      const MDNode *Fields = I.getMetadata(Mark);
      if (!Fields)
        continue;
      unsigned Id =
          mdconst::extract<ConstantInt>(Fields->getOperand(0))->getZExtValue();
      if (!Probed.insert(Id).second)
        continue;
      Region &R = Regions[Id];
      R.Name = cast<MDString>(Fields->getOperand(1))->getString();
      IRBuilder<> B(&Block, Block.getFirstInsertionPt());
      B.CreateStore(B.getInt8(true), hostAddress(B, &R.RanNow));
    }
  }
}

void RegionLog::endRun(bool IsEvidence) {
  for (Region &R : make_second_range(Regions))
    R.HasRun |= std::exchange(R.RanNow, false) && IsEvidence;
}

std::string RegionLog::missing() const {
  std::vector<std::string> Names;
  for (const Region &R : make_second_range(Regions))
    if (!R.HasRun && !is_contained(Names, R.Name))
      Names.push_back(R.Name);
  if (size_t All = Names.size(); All > MaxListed) {
    Names.resize(MaxListed);
    Names.back() = std::to_string(All - MaxListed + 1) + " more";
  }
  if (Names.size() < 2)
    return join(Names, "");
  return join(drop_end(Names), ", ") + " and " + Names.back();
}

bool RegionLog::anyHasRun() const {
  return any_of(make_second_range(Regions),
                [](const Region &R) { return R.HasRun; });
}

Error checkAllRan(const RegionLog &Log, unsigned Cases) {
  if (std::string Idle = Log.missing(); !Idle.empty())
    return createStringError(Idle + " never ran in " + Twine(Cases) +
                             " valid cases");
  return Error::success();
}

} // namespace matlens::run
