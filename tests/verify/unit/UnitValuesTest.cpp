// What a matrix unit and `--narrow` may do to a product, and what they may not.

#include "tests/verify/unit/Support.h"

using namespace llvm;
using namespace matlens;
using namespace matlens::test;

namespace {

/// A 4 x 32 by 32 x 4 product of Stored elements, in float. Prepare makes %y of
/// %x for each operand, and Finish makes %r of %p.
std::string product(StringRef Stored, StringRef Prepare = "",
                    StringRef Finish = "%r = freeze <16 x float> %p") {
  return formatv(R"(
    define <128 x float> @get(ptr %from) {{
      %s = load <128 x {0}>, ptr %from, align 2
      %x = {1} <128 x {0}> %s to <128 x float>
      {2}
      ret <128 x float> %y
    }
    define void @f(ptr noalias %a, ptr noalias %b, ptr noalias %c) {{
      %left = call <128 x float> @get(ptr %a)
      %right = call <128 x float> @get(ptr %b)
      %p = call <16 x float> @llvm.matrix.multiply(<128 x float> %left, <128 x float> %right, i32 4, i32 32, i32 4)
      {3}
      store <16 x float> %r, ptr %c, align 4
      ret void
    })",
                 Stored, Stored == "float" ? "bitcast" : "fpext",
                 Prepare.empty() ? "%y = freeze <128 x float> %x" : Prepare,
                 Finish);
}

report::Verification verifyAs(StringRef Stored, StringRef Lowered,
                              const VerifyOptions &Opts) {
  return verify(*parse(product(Stored)), *lowerWithLLVM(*parse(Lowered)), "f",
                Opts);
}

std::string roundedTo(StringRef Type) {
  return formatv("%n = fptrunc <128 x float> %x to <128 x {0}>\n%y = fpext "
                 "<128 x {0}> %n to <128 x float>",
                 Type);
}

std::string masked(StringRef Mask) {
  return formatv(R"(%i = bitcast <128 x float> %x to <128 x i32>
                    %m = and <128 x i32> %i, splat (i32 {0})
                    %y = bitcast <128 x i32> %m to <128 x float>)",
                 Mask);
}

constexpr StringLiteral Flush = R"(
  %tiny = call <128 x i1> @llvm.is.fpclass(<128 x float> %x, i32 144)
  %y = select <128 x i1> %tiny, <128 x float> zeroinitializer, <128 x float> %x)";

TEST(Unit, ItMayFlushAndStartFromZero) {
  std::string Lowered =
      product("bfloat", Flush, "%r = fadd <16 x float> %p, zeroinitializer");
  EXPECT_TRUE(isOk(verifyAs("bfloat", Lowered, {.MatrixUnit = true})));
  EXPECT_TRUE(isWrong(verifyAs("bfloat", Lowered, {}), "should be"));
}

TEST(Unit, ItMayNotFlushHalves) {
  std::string Lowered =
      product("half", edited(Flush, "fpclass(<128 x float> %x",
                             "fpclass(<128 x half> %s"));
  EXPECT_TRUE(
      isWrong(verifyAs("half", Lowered, {.MatrixUnit = true}), "should be"));
}

TEST(Unit, PrecisionDropsOnlyUnderNarrow) {
  struct Rounding {
    UnitType To;
    std::string Code;
  };
  for (const Rounding &R : {Rounding{UnitType::Bf16, roundedTo("bfloat")},
                            Rounding{UnitType::F16, roundedTo("half")},
                            Rounding{UnitType::Tf32, masked("-8192")}}) {
    std::string Lowered = product("float", R.Code);
    EXPECT_TRUE(
        isOk(verifyAs("float", Lowered, {.MatrixUnit = true, .Narrow = R.To})));
    EXPECT_TRUE(
        isWrong(verifyAs("float", Lowered, {.MatrixUnit = true}), "should be"));
  }
}

TEST(Unit, NarrowAllowsNoCoarserRounding) {
  auto Under = [](UnitType To, StringRef Code) {
    return verifyAs("float", product("float", Code),
                    {.MatrixUnit = true, .Narrow = To});
  };
  EXPECT_TRUE(isWrong(Under(UnitType::F16, roundedTo("bfloat")), "within"));
  EXPECT_TRUE(isWrong(Under(UnitType::Tf32, roundedTo("bfloat")), "within"));
  EXPECT_TRUE(isWrong(Under(UnitType::Bf16, masked("-65536")), "within"));
}

TEST(Unit, ALostTermShows) {
  std::string Lowered = product(
      "float", "%y = insertelement <128 x float> %x, float 0.0, i32 127");
  EXPECT_TRUE(isWrong(
      verifyAs("float", Lowered,
               {.Cases = 1, .MatrixUnit = true, .Narrow = UnitType::Bf16}),
      "should be"));
}

} // namespace
