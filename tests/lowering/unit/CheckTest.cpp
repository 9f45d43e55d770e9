#include "lowering/graph/Check.h"

#include "llvm/IR/LLVMContext.h"
#include "llvm/IR/Type.h"

#include <gtest/gtest.h>

namespace matlens {
namespace {

TEST(GraphCheck, FindsEachBrokenRule) {
  llvm::LLVMContext Context;
  llvm::Type *Float = llvm::Type::getFloatTy(Context);
  const Graph Sound{{{Op::Load, {2, 3}, Float},
                     {Op::Load, {4, 3}, Float},
                     {Op::Transpose, {3, 4}, Float, {1}},
                     {Op::Multiply, {2, 4}, Float, {0, 2}},
                     {Op::Store, {2, 4}, Float, {3}}}};
  EXPECT_EQ(findBrokenRule(Sound), std::nullopt);
  auto After = [&](auto Damage) {
    Graph G = Sound;
    Damage(G.Nodes);
    return findBrokenRule(G).value_or("");
  };
  EXPECT_EQ(After([](auto &N) { N[0].Element = nullptr; }),
            "node 0: it has no element type");
  EXPECT_EQ(After([](auto &N) { N[2].Operands = {9}; }),
            "node 2: an operand does not exist");
  EXPECT_EQ(After([](auto &N) { N[2].Operands = {3}; }),
            "node 2: an operand comes after it");
  EXPECT_EQ(After([](auto &N) { N[3].Operands = {0}; }),
            "node 3: it has the wrong number of operands");
  EXPECT_EQ(After([](auto &N) { N[3].Operands = {0, 1}; }),
            "node 3: its shape does not fit those of its operands");
  EXPECT_EQ(After([](auto &N) { N[2].Size = {4, 3}; }),
            "node 2: its shape does not fit those of its operands");
  EXPECT_EQ(
      After([&](auto &N) { N.push_back({Op::Output, {2, 4}, Float, {4}}); }),
      "node 5: an operand has no result");
}

} // namespace
} // namespace matlens
