// The error bounds of matrix products, on a matrix unit or not.

#include "analyzer/verify/Number.h"
#include "analyzer/verify/Rounding.h"

#include "llvm/IR/Instruction.h"

using namespace llvm;

namespace matlens::run {
namespace {

const fltSemantics &semanticsOf(UnitType Narrow) {
  if (Narrow == UnitType::Tf32)
    return APFloat::FloatTF32();
  return Narrow == UnitType::F16 ? APFloat::IEEEhalf() : APFloat::BFloat();
}

/// The distance between neighbouring numbers of a format, around Size.
Real spacing(Real Size, const fltSemantics &S) {
  int Exponent = std::max(std::ilogb(Size), APFloat::semanticsMinExponent(S));
  return std::ldexp(1.0L, Exponent + 1 - int(APFloat::semanticsPrecision(S)));
}

/// Allows for rounding an operand to the unit's type.
void narrow(Number &N, UnitType To, bool Flushes) {
  const fltSemantics &S = semanticsOf(To);
  bool Truncates = To == UnitType::Tf32;
  Real Step = spacing(N.Size + N.Error, S);
  // The operand itself is known only if it has no slack.
  Real Cut = N.Error > 0 ? Step / (Truncates ? 1 : 2) : std::fmod(N.Size, Step);
  // A double may be rounded to float first.
  if (Cut > 0)
    N.addError((Truncates ? Cut : std::min(Cut, Step - Cut)) +
               N.Size * 0x1p-23);
  if (N.Size + N.Error >=
      std::ldexp(1.0L, APFloat::semanticsMaxExponent(S) + 1) - Step / 2)
    N.Traits |= Infinite;
  if (Flushes)
    N.mayFlush(std::ldexp(1.0L, APFloat::semanticsMinExponent(S)));
}

/// Without `--narrow`, a unit can take only what half or bfloat holds. Both
/// fit in tf32.
bool fitsUnit(const Number &N) {
  return std::fmod(N.Size, spacing(N.Size, APFloat::FloatTF32())) == 0;
}

/// The literal reading rounds in the element type. A unit rounds or truncates
/// in 32 bits, and then once more in the element type.
double unitSlack(Number Sum, const Format &Unit, const Format &Element) {
  double InUnit = sumSlack(Sum, /*Free=*/true, Unit);
  if (InUnit == Unknown)
    return Unknown;
  Sum.Error = 0;
  Sum.addError(InUnit);
  return sumSlack(Sum, /*Free=*/true, Element);
}

} // namespace

void asUnitOperand(Number &N, const Freedom &Given) {
  if (Given.Narrow)
    narrow(N, *Given.Narrow, Given.Vulkan);
  N.mayFlush(std::numeric_limits<float>::min());
}

void boundProduct(const Operation &Op, const ProductLayout &P,
                  const Freedom &Given) {
  const Type *Scalar = Op.Inst.getType()->getScalarType();
  bool Float = Scalar->isFloatingPointTy();
  FastMathFlags Flags = flagsOf(Op.Inst);
  bool HasFreedom = Float && (Given.MatrixUnit || Given.Vulkan);
  if (!HasFreedom && Flags.none() && allExact(Op)) {
    for (BoundedValue &L : Op.Out)
      L.Slack = 0;
    return;
  }
  auto ToNumber = [&](const BoundedValue &L) {
    Number N;
    N.Traits = L.known() ? 0 : NotKnown;
    return Float ? Number(L, Scalar) : N;
  };
  auto Left = to_vector(map_range(Op.In[0], ToNumber));
  auto Right = to_vector(map_range(Op.In[1], ToNumber));
  auto Operands = concat<Number>(Left, Right);

  unsigned Roundings = std::max(P.K, Flags.allowReassoc() ? Given.Depth : 0);
  std::optional<Format> Element, Unit;
  if (Float)
    Element.emplace(Scalar, Roundings, Given.Vulkan);
  if (Float && Given.MatrixUnit && (Given.Narrow || all_of(Operands, fitsUnit)))
    Unit.emplace(Type::getFloatTy(Scalar->getContext()), Roundings,
                 /*Flushes=*/true);
  for (Number &N : Operands) {
    if (Float && Given.Vulkan)
      N.mayFlush(Element->SmallestNormal);
    if (Unit)
      asUnitOperand(N, Given);
  }

  // A flush on the way does no more harm than another order.
  bool Free = Flags.allowContract() || Flags.allowReassoc() || Given.Vulkan;
  for (unsigned C = 0; C < P.N; ++C)
    for (unsigned R = 0; R < P.M; ++R) {
      Number Sum;
      for (unsigned K = 0; K < P.K; ++K)
        Sum = Sum + Left[P.Left(R, K)] * Right[P.Right(K, C)];
      double Slack = Unit      ? unitSlack(Sum, *Unit, *Element)
                     : Element ? sumSlack(Sum, Free, *Element)
                               : 0;
      // A unit begins with +0, which a sum of -0 does not undo.
      settle(Op.Out[P.Result(R, C)], Scalar, Slack,
             Sum.Traits | (Unit ? EitherSign : 0), Flags);
    }
}

} // namespace matlens::run
