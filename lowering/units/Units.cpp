#include "lowering/units/Units.h"

namespace matlens {

extern const Unit Amx, IntelMma, Cooperative, ArmMatrix, BfloatDot, IntegerDot,
    PlainVectors;

llvm::ArrayRef<const Unit *> allUnits() {
  static constexpr std::array All = {&Amx,         &IntelMma,  &Cooperative,
                                     &ArmMatrix,   &BfloatDot, &IntegerDot,
                                     &PlainVectors};
  return All;
}

const Unit &unitOf(Target Goal) {
  llvm::ArrayRef<const Unit *> All = allUnits();
  return **std::ranges::find(All, choicesOf(Goal).Uses, &Unit::Set);
}

} // namespace matlens
