// Which values the verifier insists on, and which it leaves to the lowering.

#include "tests/verify/unit/Support.h"

#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace matlens;
using namespace matlens::test;

namespace {

/// A function of two vectors of Count elements, %x and %y, that returns %r.
std::string function(StringRef Type, unsigned Count, StringRef Result,
                     StringRef Body) {
  return formatv("define {2} @f(<{1} x {0}> %x, <{1} x {0}> %y) {{\n"
                 "{3}\n ret {2} %r\n}",
                 Type, Count, Result, Body);
}

std::string dotProduct(StringRef Type, unsigned K, StringRef Flags) {
  return function(
      Type, K, Type,
      formatv("%p = call {2} <1 x {0}> @llvm.matrix.multiply(<{1} x {0}> %x, "
              "<{1} x {0}> %y, i32 1, i32 {1}, i32 1)\n"
              "%r = extractelement <1 x {0}> %p, i32 0",
              Type, K, Flags)
          .str());
}

/// The dot product in scalars: the terms in the given order, added to Start.
std::string scalarDot(StringRef Type, unsigned K, ArrayRef<unsigned> Order,
                      StringRef Start = "-0.0") {
  std::string Body, Sum = Start.str();
  for (unsigned I : Order) {
    Body += formatv("%x{2} = extractelement <{1} x {0}> %x, i32 {2}\n"
                    "%y{2} = extractelement <{1} x {0}> %y, i32 {2}\n"
                    "%p{2} = fmul {0} %x{2}, %y{2}\n"
                    "%s{2} = fadd {0} {3}, %p{2}\n",
                    Type, K, I, Sum);
    Sum = formatv("%s{0}", I);
  }
  return function(Type, K, Type,
                  Body + formatv("%r = freeze {0} {1}", Type, Sum).str());
}

report::Verification check(StringRef Original, StringRef Lowered,
                           const VerifyOptions &Opts = {.Cases = 100}) {
  return verify(*parse(Original), *parse(Lowered), "f", Opts);
}

class EachFloat : public testing::TestWithParam<const char *> {};

TEST_P(EachFloat, ProductsAreSummedInRisingOrder) {
  std::string Dot = dotProduct(GetParam(), 4, "");
  auto Sum = [](ArrayRef<unsigned> Order) {
    return scalarDot(GetParam(), 4, Order);
  };
  report::Verification V = check(Dot, Sum({0, 1, 2, 3}));
  EXPECT_TRUE(isOk(V));
  EXPECT_FALSE(V.LargestError);
  EXPECT_TRUE(isWrong(check(Dot, Sum({3, 2, 1, 0})), "the result is .* but"));
}

TEST_P(EachFloat, ReassocAllowsAnotherOrderButNoLostTerm) {
  std::string Dot = dotProduct(GetParam(), 70, "reassoc");
  auto Falling = to_vector(reverse(seq(70U)));
  report::Verification V = check(Dot, scalarDot(GetParam(), 70, Falling));
  ASSERT_TRUE(isOk(V));
  EXPECT_GT(V.LargestError, 0);
  EXPECT_LE(V.ShareOfBound, 1);
  Falling.pop_back();
  EXPECT_TRUE(isWrong(check(Dot, scalarDot(GetParam(), 70, Falling), {}),
                      "but should be"));
}

INSTANTIATE_TEST_SUITE_P(Values, EachFloat,
                         testing::Values("half", "bfloat", "float", "double"));

TEST(Values, ASumStartsFromItsFirstProduct) {
  EXPECT_TRUE(isWrong(
      check(dotProduct("float", 2, ""), scalarDot("float", 2, {0, 1}, "0.0")),
      "is 0 but should be -0"));
  EXPECT_TRUE(isOk(check(dotProduct("float", 2, "nsz"),
                         scalarDot("float", 2, {0, 1}, "0.0"))));
}

TEST(Values, FusingNeedsContract) {
  std::string Fused = function("double", 2, "double", R"(
    %x0 = extractelement <2 x double> %x, i32 0
    %y0 = extractelement <2 x double> %y, i32 0
    %x1 = extractelement <2 x double> %x, i32 1
    %y1 = extractelement <2 x double> %y, i32 1
    %p = fmul double %x0, %y0
    %r = call double @llvm.fma(double %x1, double %y1, double %p))");
  EXPECT_TRUE(isWrong(check(dotProduct("double", 2, ""), Fused), "should be"));
  EXPECT_TRUE(isOk(check(dotProduct("double", 2, "contract"), Fused)));
  EXPECT_TRUE(
      isOk(check(dotProduct("double", 2, ""), Fused, {.Contract = true})));
}

TEST(Values, SkippingARoundingNeedsContract) {
  std::string ThroughHalf = function("float", 2, "<2 x float>", R"(
    %h = fptrunc contract <2 x float> %x to <2 x half>
    %r = fpext contract <2 x half> %h to <2 x float>)");
  std::string Skipped =
      function("float", 2, "<2 x float>", "%r = freeze <2 x float> %x");
  EXPECT_TRUE(isOk(check(ThroughHalf, Skipped)));
  EXPECT_TRUE(isWrong(check(edited(ThroughHalf, "contract ", ""), Skipped),
                      "should be"));
}

TEST(Values, SlackSurvivesMemoryComparesAndConversions) {
  // Fused, x*y - x*y is the rounding error of the product; unfused, it is 0.
  StringRef IR = R"(
    define void @f(ptr noalias %in, ptr noalias %out) {
      %x = load <4 x float>, ptr %in
      %p = fmul <4 x float> %x, %x
      %n = fneg <4 x float> %p
      %e = call <4 x float> @llvm.fmuladd(<4 x float> %x, <4 x float> %x, <4 x float> %n)
      store <4 x float> %e, ptr %in
      %l = load <4 x float>, ptr %in
      %c = fcmp ogt <4 x float> %l, zeroinitializer
      %big = fmul <4 x float> %l, splat (float 0x41E0000000000000)
      %i = fptosi <4 x float> %big to <4 x i32>
      %s = select <4 x i1> %c, <4 x i32> %i, <4 x i32> splat (i32 7)
      store <4 x i32> %s, ptr %out
      ret void
    })";
  EXPECT_TRUE(isOk(verifyEdit(IR, "fmuladd", "fma")));
  EXPECT_TRUE(
      isWrong(verifyEdit(IR, "i32 7", "i32 8"), "is 8 but should be 7"));
}

TEST(Values, PoisonIsNeverWrong) {
  auto Add = [](StringRef Body) { return function("i8", 4, "<4 x i8>", Body); };
  std::string Saturating =
      Add("%r = call <4 x i8> @llvm.sadd.sat(<4 x i8> %x, <4 x i8> %y)");
  EXPECT_TRUE(isOk(check(Add("%r = add nsw <4 x i8> %x, %y"), Saturating)));
  EXPECT_TRUE(
      isWrong(check(Add("%r = add <4 x i8> %x, %y"), Saturating), "should be"));

  auto Convert = [](StringRef Body) {
    return function("float", 4, "<4 x i8>", Body);
  };
  EXPECT_TRUE(isOk(
      check(Convert("%r = fptosi <4 x float> %x to <4 x i8>"),
            Convert("%r = call <4 x i8> @llvm.fptosi.sat(<4 x float> %x)"))));
}

TEST(Values, TheDataHasNaNsUnlessTheyAreRuledOut) {
  auto Compare = [](StringRef How) {
    return function("float", 4, "<4 x i1>",
                    ("%r = fcmp " + How + " <4 x float> %x, %y").str());
  };
  EXPECT_TRUE(isWrong(check(Compare("olt"), Compare("ult")), "should be"));
  EXPECT_TRUE(isOk(check(Compare("nnan olt"), Compare("ult"))));
}

TEST(Values, TheDataHasDenormals) {
  std::string Flushing = function("float", 4, "<4 x float>", R"(
    %tiny = call <4 x i1> @llvm.is.fpclass(<4 x float> %x, i32 144)
    %r = select <4 x i1> %tiny, <4 x float> zeroinitializer, <4 x float> %x)");
  EXPECT_TRUE(isWrong(
      check(function("float", 4, "<4 x float>", "%r = freeze <4 x float> %x"),
            Flushing),
      "is 0 but should be .*E-4"));
}

TEST(Values, ADivisionByZeroIsDrawnAgain) {
  std::string IR =
      function("i32", 2, "<2 x i32>", "%r = sdiv <2 x i32> %x, %y");
  EXPECT_TRUE(isOk(check(IR, IR)));
}

TEST(Values, NothingButPoisonIsNoPass) {
  std::string IR =
      function("i8", 2, "<2 x i8>", "%r = shl <2 x i8> %x, splat (i8 8)");
  EXPECT_TRUE(isNotRun(check(IR, IR), "only 0 of .* poison"));
}

TEST(Values, RowMajorVectorsListRowsFirst) {
  // Column 0 of the 2x3 matrix in memory is (m0, m1), so its row 0 is
  // (m0, m2, m4). Times (0, 1, 0) it gives column 1.
  StringRef Original = R"(
    define <8 x i32> @f(ptr %p) {
      %m = call <6 x i32> @llvm.matrix.column.major.load(ptr %p, i64 2, i1 false, i32 2, i32 3)
      %c = call <2 x i32> @llvm.matrix.multiply(<6 x i32> %m, <3 x i32> <i32 0, i32 1, i32 0>, i32 2, i32 3, i32 1)
      %w = shufflevector <2 x i32> %c, <2 x i32> poison, <6 x i32> <i32 0, i32 1, i32 0, i32 0, i32 0, i32 0>
      %r = shufflevector <6 x i32> %m, <6 x i32> %w, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
      ret <8 x i32> %r
    })";
  StringRef Lowered = R"(
    define <8 x i32> @f(ptr %p) {
      %m = load <6 x i32>, ptr %p, align 4
      %r = shufflevector <6 x i32> %m, <6 x i32> poison, <8 x i32> <i32 0, i32 2, i32 4, i32 1, i32 3, i32 5, i32 2, i32 3>
      ret <8 x i32> %r
    })";
  EXPECT_TRUE(isOk(check(Original, Lowered, {.Order = Layout::RowMajor})));
  EXPECT_TRUE(isWrong(check(Original, Lowered), "element 1 of the result"));
}

TEST(Values, PlainVectorsAreBitPacked) {
  for (unsigned Width : {1, 7, 24}) {
    std::string Original =
        formatv("define i{0} @f(ptr %p) {{\n"
                "%v = load <5 x i{0}>, ptr %p, align 1\n"
                "%r = extractelement <5 x i{0}> %v, i32 3\n ret i{0} %r }",
                Width);
    std::string Lowered = formatv("define i{0} @f(ptr %p) {{\n"
                                  "%v = load i{1}, ptr %p, align 1\n"
                                  "%s = lshr i{1} %v, {2}\n"
                                  "%r = trunc i{1} %s to i{0}\n ret i{0} %r }",
                                  Width, 5 * Width, 3 * Width);
    EXPECT_TRUE(isOk(check(Original, Lowered))) << Width;
  }
}

TEST(Values, TheSeedDecidesTheData) {
  auto Reason = [](uint64_t Seed) {
    std::string Text =
        check(dotProduct("double", 4, ""), scalarDot("double", 4, {3, 2, 1, 0}),
              {.Seed = Seed})
            .Reason;
    EXPECT_TRUE(StringRef(Text).ends_with(formatv("seed {0})", Seed).str()));
    return Text.substr(0, Text.find('('));
  };
  EXPECT_EQ(Reason(5), Reason(5));
  EXPECT_NE(Reason(5), Reason(6));
}

} // namespace
