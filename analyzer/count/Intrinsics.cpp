#include "analyzer/count/Intrinsics.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace matlens {
namespace {

using Effect = IntrinsicEffect;

struct Family {
  /// Parts of names, of which one has to occur.
  StringLiteral Marks;
  Effect Does;
};

/// The first row that fits counts. A dot product has a multiply and an add for
/// each pair that goes into a lane, less one if it starts from nothing.
constexpr Family Families[] = {
    {".cast. .vector.insert .vector.extract .convert.to. .convert.from. "
     "arithmetic.fence ssa.copy .expect stepvector lane.mask",
     {Effect::Nothing}},
    {".reduce. addv minv maxv minnmv maxnmv addlv",
     {Effect::Computes, 1, true}},
    {"bfmmla", {Effect::Computes, 8}},
    {"mmla", {Effect::Computes, 16}},
    {"vpdpb sdot udot", {Effect::Computes, 8}},
    {"dpps dppd dp.ps", {Effect::Computes, 2}},
    {"vpdpw dpbf16 bfdot", {Effect::Computes, 4}},
    {"psad", {Effect::Computes, 16}},
    {"pmadd", {Effect::Computes, 3}},
    {"fmax", {Effect::Computes, 1}},
    {"fma fmuladd fmsub fnm mla mls recps rsqrts", {Effect::Computes, 2}},
    {"perm shuf align .tbl .tbx vtbl vtbx .pack zip uzp trn vector.reverse "
     "interleave splice insertps compress expand .dup",
     {Effect::Shuffles}},
    {"cvt cmp comi test movmsk blend fabs copysign fpclass .fpto .fptrunc "
     ".fpext xtn select merge canonicalize lrint lround",
     {Effect::Computes, 0}}};

} // namespace

IntrinsicEffect effectOf(const IntrinsicInst &Call) {
  StringRef Name = Intrinsic::getBaseName(Call.getIntrinsicID());
  bool HasAddress = any_of(Call.args(), [](const Value *Argument) {
    return Argument->getType()->isPtrOrPtrVectorTy();
  });
  if (HasAddress && Call.mayReadOrWriteMemory()) {
    if (Name.contains("gather") || Name.contains("scatter"))
      return {Name.contains("gather") ? Effect::Gathers : Effect::Scatters};
    return {Call.getType()->isVoidTy() ? Effect::Stores : Effect::Loads};
  }
  Effect Found{Effect::Computes, 1};
  for (const Family &Row : Families)
    if (any_of(split(Row.Marks, ' '),
               [&](StringRef Mark) { return Name.contains(Mark); })) {
      Found = Row.Does;
      break;
    }
  Found.IsScalar = Name.starts_with("llvm.x86.") &&
                   any_of(split(Name, '.'), [](StringRef Part) {
                     return Part == "ss" || Part == "sd";
                   });
  return Found;
}

} // namespace matlens
