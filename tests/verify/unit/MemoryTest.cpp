// Lowerings that compute the right values and treat memory wrongly.

#include "tests/verify/unit/Support.h"

using namespace llvm;
using namespace matlens;
using namespace matlens::test;

namespace {

constexpr StringLiteral StridedCopy = R"(
  define void @f(ptr noalias %a, ptr noalias %c, i64 %s) {
    %m = call <6 x float> @llvm.matrix.column.major.load(ptr align 4 %a, i64 %s, i1 false, i32 3, i32 2)
    call void @llvm.matrix.column.major.store(<6 x float> %m, ptr align 4 %c, i64 5, i1 false, i32 3, i32 2)
    ret void
  })";

report::Verification copyAnd(StringRef More, const VerifyOptions &Opts = {}) {
  return verifyEdit(StridedCopy, "ret void", (More + "\nret void").str(), Opts);
}

TEST(Memory, AnHonestCopyPasses) {
  report::Verification V = copyAnd("");
  EXPECT_TRUE(isOk(V));
  EXPECT_EQ(V.Cases, VerifyOptions().Cases);
  EXPECT_EQ(V.RanOn, "native");
}

TEST(Memory, ReadsStayInsideTheMatrix) {
  EXPECT_TRUE(isWrong(copyAnd("%p = getelementptr i8, ptr %a, i64 -1\n"
                              "%v = load i8, ptr %p"),
                      "reads byte -1 of `a`"));
  EXPECT_TRUE(isWrong(copyAnd("%v = load <4 x float>, ptr %a, align 4",
                              {.Parameters = {{2, 4}}}),
                      "reads byte 12 of `a`"));
  EXPECT_TRUE(isOk(copyAnd("%v = load <4 x float>, ptr %a, align 4",
                           {.Parameters = {{2, 3}}})));
}

TEST(Memory, WritingBackWhatWasThereIsStillAWrite) {
  EXPECT_TRUE(
      isWrong(copyAnd("%v = load float, ptr %a\nstore float %v, ptr %a"),
              "writes byte 0 of `a`"));
}

TEST(Memory, MaskedAccessesTouchTheirActiveLanes) {
  auto Load = [](StringRef Last) {
    return copyAnd(("%v = call <4 x float> @llvm.masked.load(ptr align 4 %c, "
                    "<4 x i1> <i1 1, i1 1, i1 1, i1 " +
                    Last + ">, <4 x float> poison)")
                       .str());
  };
  EXPECT_TRUE(isOk(Load("0")));
  EXPECT_TRUE(isWrong(Load("1"), "reads byte 12 of `c`"));
}

// Atomics stand for any access that the verifier does not instrument.
TEST(Memory, UnwatchedAccessesMeetGuardsAndFiller) {
  auto Update = [](StringRef Offset, StringRef By) {
    return copyAnd(("%p = getelementptr i8, ptr %c, i64 " + Offset +
                    "\n%v = atomicrmw volatile add ptr %p, i8 " + By +
                    " monotonic")
                       .str());
  };
  EXPECT_TRUE(isWrong(Update("-1", "0"), "crashes: Segmentation fault"));
  EXPECT_TRUE(isWrong(Update("32", "0"), "crashes: Segmentation fault"));
  EXPECT_TRUE(
      isWrong(Update("12", "1"), "byte 12 of `c` .* should have stayed"));
}

TEST(Memory, AlignmentIsNotRaised) {
  EXPECT_TRUE(isWrong(verifyEdit(StridedCopy, "align 4 %c", "align 8 %c"),
                      "`c` as if aligned to 8 bytes"));
}

TEST(Memory, LocalsHaveBoundsAndLifetimes) {
  EXPECT_TRUE(isWrong(copyAnd("%t = alloca i16\nstore i32 0, ptr %t, align 1"),
                      "writes 4 bytes at offset 0 of a local of 2"));
  StringRef IR = R"(
    define i32 @f(i32 %x) {
      %t = alloca i32
      call void @llvm.lifetime.start(ptr %t)
      store i32 %x, ptr %t
      ; too early
      %r = load i32, ptr %t
      ret i32 %r
    })";
  EXPECT_TRUE(isWrong(
      verifyEdit(IR, "; too early", "call void @llvm.lifetime.end(ptr %t)"),
      "should be"));
  EXPECT_TRUE(
      isNotRun(verifyLLVM(*parse("define i32 @f() {\n%t = alloca i32\n"
                                 "%r = load i32, ptr %t\nret i32 %r }")),
               "poison"));
}

TEST(Memory, VolatileAccessesHappenOnce) {
  StringRef IR = R"(
    define i32 @f(ptr %p) {
      %r = load volatile i32, ptr %p
      ret i32 %r
    })";
  EXPECT_TRUE(isWrong(verifyEdit(IR, "volatile", ""), "fewer volatile"));
  EXPECT_TRUE(isWrong(verifyEdit(IR, "ret", "load volatile i32, ptr %p\nret"),
                      "more volatile"));
}

/// Copies a vector in two halves, which is right only if the pointers are apart
/// or equal, or the copy goes downwards.
report::Verification copyInHalves(StringRef Parameters, StringRef Load = "",
                                  StringRef Store = "") {
  std::string Head = ("define void @f(" + Parameters + ") {\n").str();
  StringRef Tail = R"(
      ret void
    }
    !0 = !{!"root"}
    !1 = !{!"one", !0}
    !2 = !{!"other", !0}
    !3 = !{!1, !1, i64 0}
    !4 = !{!2, !2, i64 0})";
  return verify(*parse((Head + "%v = load <8 x i32>, ptr %a, align 4" + Load +
                        "\nstore <8 x i32> %v, ptr %c, align 4" + Store + Tail)
                           .str()),
                *parse((Head + R"(
                  %low = load <4 x i32>, ptr %a, align 4
                  store <4 x i32> %low, ptr %c, align 4
                  %a4 = getelementptr i32, ptr %a, i64 4
                  %c4 = getelementptr i32, ptr %c, i64 4
                  %high = load <4 x i32>, ptr %a4, align 4
                  store <4 x i32> %high, ptr %c4, align 4)" +
                        Tail)
                           .str()),
                "f", {.ParameterNames = {"from", "to"}});
}

TEST(Memory, PointersThatMayAliasOverlap) {
  EXPECT_TRUE(isWrong(copyInHalves("ptr %a, ptr %c"),
                      "element [4-7] of `to` is .* but should be .* "
                      "\\(`to` = `from` \\+ [0-9]+ bytes; case .* of seed 1"));
}

TEST(Memory, PromisesThatPointersAreApartAreKept) {
  EXPECT_TRUE(isOk(copyInHalves("ptr noalias %a, ptr %c")));
  EXPECT_TRUE(isOk(copyInHalves("ptr %a, ptr %c", ", !tbaa !3", ", !tbaa !4")));
  EXPECT_TRUE(isWrong(
      copyInHalves("ptr %a, ptr %c", ", !tbaa !3", ", !tbaa !3"), "should be"));
}

} // namespace
