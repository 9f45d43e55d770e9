// The kinds of function that run without a driver, and those that cannot run.

#include "tests/verify/unit/Support.h"

using namespace llvm;
using namespace matlens;
using namespace matlens::test;

namespace {

constexpr StringLiteral Prelude = R"(
  typedef float M __attribute__((matrix_type(3, 3)));
  typedef float Small __attribute__((matrix_type(2, 2)));
  #define T __builtin_matrix_transpose
  #define APART __attribute__((noinline))
)";

struct Program {
  const char *Name;
  /// Defines `f`, with one OP that matters to its result.
  const char *Source;
};

constexpr std::array Programs = {
    Program{"ByValue", "M f(M a, M b, float k) { return a * b OP a * k; }"},
    Program{"InStructs", R"(
      struct S { M m; int n; };
      struct S f(struct S a, struct S b) { a.m = a.m * b.m OP b.m; return a; })"},
    Program{"InRegisterPairs", R"(
      struct S { float x, y, z, w; };
      struct S f(Small a) {
        a = a * a OP a;
        return (struct S){a[0][0], a[0][1], a[1][0], a[1][1]};
      })"},
    Program{"ThroughCalls", R"(
      struct S { M m; };
      APART struct S square(struct S s) { s.m = s.m * s.m; return s; }
      void f(struct S *s) { s->m = T(square(*s).m) OP s->m; })"},
    Program{"Globals", R"(
      static const float Table[9] = {1, 2, 3, 4, 5, 6, 7, 8, 9};
      M A; extern M B; _Thread_local M C;
      void f(void) { C = A * *(const M *)Table OP B; })"},
    Program{"LoadedPointers", R"(
      struct View { float *data; long stride; M **out; };
      void f(const struct View *v, struct View w) {
        M m = __builtin_matrix_column_major_load(v->data, 3, 3, v->stride);
        **w.out = m * m OP m;
      })"},
    Program{"Indices", R"(
      float f(M *m, const int *which, int r, int c, int n) {
        M sum = m[0];
        for (int i = 0; i < n; ++i)
          sum = sum * m[which[i]] OP m[i];
        return sum[r][c];
      })"},
    Program{"Printing", R"(
      void f(M *m) { M p = *m * *m OP *m; __builtin_printf("%g\n", p[1][2]); })"},
    Program{"MathAndAssertions", R"(
      #include <assert.h>
      #include <math.h>
      void f(M *m, float x) { assert(m); *m = T(*m) OP *m * tanhf(x); })"},
    Program{"UnrelatedExternals", R"(
      void elsewhere(void);
      void (*hook)(void) = elsewhere;
      void g(void) { elsewhere(); }
      void f(M *m) { *m = *m * *m OP *m; })"},
    Program{"ForALargerCPU", R"(
      #ifdef __x86_64__
      __attribute__((target("arch=sapphirerapids")))
      #endif
      void f(M *m) { *m = *m * *m OP *m; })"}};

class EachProgram : public testing::TestWithParam<Program> {};

TEST_P(EachProgram, PassesIfRightAndFailsIfWrong) {
  for (StringRef Level : {"-O0", "-O2"}) {
    auto With = [&](StringRef Op) {
      return compile(
          (Prelude + "#define OP " + Op + "\n" + GetParam().Source).str(),
          Level);
    };
    ModulePtr Original = With("+");
    EXPECT_TRUE(isOk(verifyLLVM(*Original))) << Level.str();
    EXPECT_TRUE(isWrong(verify(*Original, *lowerWithLLVM(*With("-")), "f", {}),
                        "but should be"))
        << Level.str();
  }
}

INSTANTIATE_TEST_SUITE_P(Calling, EachProgram, testing::ValuesIn(Programs),
                         [](const auto &Info) { return Info.param.Name; });

constexpr StringLiteral Identity = "define i32 @f(i32 %x) {\nret i32 %x\n}";

TEST(Calling, GivenParametersAreUsed) {
  auto Against7 = [](int64_t Value) {
    return verifyEdit(Identity, "ret i32 %x", "ret i32 7",
                      {.Parameters = {{0, Value}}});
  };
  EXPECT_TRUE(isOk(Against7(7)));
  EXPECT_TRUE(isWrong(Against7(-8), "is 7 but should be -8"));
}

TEST(Calling, TheLoweringMayAddAWideTable) {
  ModulePtr Lowered = parse(R"(
    @table = private constant <4096 x i32> splat (i32 7)
    define i32 @f(i32 %x) {
      %p = getelementptr i32, ptr @table, i32 %x
      %r = load i32, ptr %p
      ret i32 %r
    })");
  EXPECT_TRUE(
      isOk(verify(*parse(Identity), *Lowered, "f", {.Parameters = {{0, 7}}})));
}

TEST(Calling, AnEndlessLoweringIsWrong) {
  EXPECT_TRUE(
      isWrong(verifyEdit(Identity, "ret i32 %x", "br label %l\nl: br label %l"),
              "does not return"));
}

TEST(Calling, RunningOutOfTimeIsNoVerdict) {
  EXPECT_TRUE(isNotRun(
      verifyLLVM(*parse(Identity),
                 {.Cases = 100'000'000, .TimeLimit = std::chrono::seconds(1)}),
      "no result after 1 s"));
}

TEST(Calling, WhatCannotRunSaysWhy) {
  auto Itself = [](const ModulePtr &M, StringRef Symbol = "f") {
    report::Verification V = verify(*M, *M, Symbol, {});
    EXPECT_EQ(V.RanOn, "");
    return V;
  };
  EXPECT_TRUE(isNotRun(Itself(parse(Identity), "g"), "does not define `g`"));
  EXPECT_TRUE(isNotRun(
      Itself(parse(("target triple = \"sparcv9\"\n" + Identity).str())),
      "code for sparcv9 cannot run"));
  EXPECT_TRUE(isNotRun(Itself(compile("int g(void); int f() { return g(); }")),
                       "external function `g`"));
  EXPECT_TRUE(isNotRun(Itself(compile("int f(int g(void)) { return g(); }")),
                       "calls through a pointer"));
  EXPECT_TRUE(isNotRun(
      Itself(compile("int f(int n) { return n ? f(n - 1) : 1; }", "-O0")),
      "no rule for recursion"));
  EXPECT_TRUE(isNotRun(
      Itself(parse("define i256 @f(i256 %x) {\nret i256 %x\n}")), "type i256"));
  EXPECT_TRUE(isNotRun(Itself(compile("void f(void) {}")), "has no result"));
  EXPECT_TRUE(
      isNotRun(Itself(compile((Prelude + "M f(M m) { return T(m); }").str())),
               "still calls `llvm.matrix.transpose"));
}

TEST(Calling, AFailingBackEndIsNoVerdict) {
  EXPECT_TRUE(isNotRun(
      verifyEdit(Identity, "ret i32 %x",
                 "%r = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()\nret i32 %r"),
      "could not be compiled"));
}

} // namespace
