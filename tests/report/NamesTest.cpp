#include "analyzer/support/Names.h"

#include <gtest/gtest.h>

namespace matlens {
namespace {

TEST(Names, LoseTheirTypes) {
  EXPECT_EQ(withoutTypes("gemm"), "gemm");
  EXPECT_EQ(withoutTypes("step(Sq<6>*, Sq<6> const*)"), "step");
  EXPECT_EQ(
      withoutTypes("la::Mat<4, 4> la::Mat<4, 4>::solve<float>(float*) const &"),
      "la::Mat::solve");
  EXPECT_EQ(withoutTypes("apply(void (*)(int), std::array<int, 3ul>)"),
            "apply");
  EXPECT_EQ(withoutTypes("(anonymous namespace)::step(int)"), "::step");
  EXPECT_EQ(withoutTypes("run(int)::$_0::operator()(int) const"),
            "run::$_0::operator()");
}

TEST(Names, KeepTheSignsOfAnOperator) {
  EXPECT_EQ(withoutScopes("M<2>::operator<(M<2> const&) const"), "operator<");
  EXPECT_EQ(withoutScopes("M<2>::operator<<(float)"), "operator<<");
  EXPECT_EQ(withoutScopes("M<2>::operator->()"), "operator->");
  EXPECT_EQ(withoutScopes("M<2> operator*<2>(M<2>, M<2>)"), "operator*");
  EXPECT_EQ(withoutScopes("M<2>::operator float() const"), "operator float");
  EXPECT_EQ(withoutScopes("void apply_operator<4>(float*)"), "apply_operator");
}

} // namespace
} // namespace matlens
