// Plain loops of run-time size: faults that show only at some sizes, and what a
// matrix unit may do to a sum.

#include "tests/verify/unit/Support.h"

using namespace llvm;
using namespace matlens;
using namespace matlens::test;

namespace {

constexpr StringLiteral Product = R"(
  #pragma STDC FP_CONTRACT OFF
  typedef float operand;
  void f(int m, int n, int k, int ld, float c[restrict m][ld],
         const operand a[m][k], const operand b[k][n]) {
    for (int i = 0; i < m; ++i)
      for (int j = 0; j < n; ++j) {
        float sum = 0;
        for (int p = 0; p < k; ++p)
          sum += (float)a[i][p] * (float)b[p][j];
        c[i][j] = sum;
      }
  })";

report::Verification verifyChange(StringRef Source, StringRef From,
                                  StringRef To, VerifyOptions Opts = {}) {
  Opts.ParameterNames = {"m", "n", "k", "ld", "c", "a", "b"};
  return verify(*compile(Source, "-O1"),
                *compile(edited(Source, From, To), "-O1"), "f", Opts);
}

report::Verification verifyResult(StringRef Result) {
  return verifyChange(Product, "= sum;", ("= " + Result + ";").str());
}

TEST(Loops, ARightNestPasses) { EXPECT_TRUE(isOk(verifyResult("sum"))); }

TEST(Loops, SizesAreZeroAndRagged) {
  EXPECT_TRUE(isWrong(verifyResult("k ? sum : 1"), "`k` = 0"));
  EXPECT_TRUE(
      isWrong(verifyChange(Product, "i < m", "i < m || !i"), "`m` = 0"));
  EXPECT_TRUE(
      isWrong(verifyChange(Product, "j < n", "j < (n & ~3)"), "of `c`"));
}

TEST(Loops, EachSizeGetsLarge) {
  for (std::string Size : {"m", "n", "k"})
    EXPECT_TRUE(isWrong(verifyResult(Size + " > 1024 && ld >= n ? 0 : sum"),
                        "`" + Size + "` = 108.*long case"));
}

TEST(Loops, OnlyAUnitMayReorder) {
  std::string Halves = edited(Product, "float operand", "_Float16 operand");
  auto Reversed = [](StringRef Source, bool OnUnit) {
    return verifyChange(Source, "p = 0; p < k; ++p", "p = k; p--;",
                        {.Cases = 8, .MatrixUnit = OnUnit});
  };
  EXPECT_TRUE(isOk(Reversed(Halves, true)));
  EXPECT_TRUE(isWrong(Reversed(Halves, false), "of `c`"));
  EXPECT_TRUE(isWrong(Reversed(Product, true), "of `c`"));
  EXPECT_TRUE(isWrong(
      verifyChange(Halves, "p < k", "p < k - (k > 9)", {.MatrixUnit = true}),
      "of `c`"));
}

TEST(Loops, TermsThatCancelStillWidenTheBound) {
  // In rising order the large terms are gone before the small one comes.
  constexpr StringLiteral Sum = R"(
    #pragma clang fp reassociate(on)
    static const volatile float terms[] = {1, -1, 0, 0x1p-30f};
    void f(volatile float *sum) {
      *sum = 0;
      for (int p = 0; p < 4; ++p)
        *sum += terms[p];
    })";
  EXPECT_TRUE(isOk(verifyChange(Sum, "terms[p]", "terms[3 - p]")));
  EXPECT_TRUE(
      isWrong(verifyChange(Sum, "terms[p]", "terms[p] + 0x1p-16f"), "within"));
}

TEST(Loops, NarrowAllowsItsOwnRoundingOnly) {
  VerifyOptions ToHalf{.Cases = 8, .MatrixUnit = true, .Narrow = UnitType::F16};
  EXPECT_TRUE(
      isOk(verifyChange(Product, "(float)", "(float)(_Float16)", ToHalf)));
  EXPECT_TRUE(isWrong(
      verifyChange(Product, "(float)", "(float)(__bf16)", ToHalf), "of `c`"));
}

} // namespace
