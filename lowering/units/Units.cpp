#include "lowering/units/Units.h"

namespace matlens {

std::unique_ptr<Unit> makeUnit(Builder &B, const UnitChoice &Choice) {
  return Choice.On == Target::Tiles   ? makeVectorUnit(B, Choice)
         : Choice.On == Target::Amx   ? makeAmx(B, Choice)
         : Choice.On == Target::Spirv ? makeIntelMma(B, Choice)
                                      : makeCooperative(B, Choice);
}

} // namespace matlens
