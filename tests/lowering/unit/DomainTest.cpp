// Graphs whose nodes state their own domains, with no IR behind them.

#include "lowering/graph/Check.h"
#include "lowering/graph/Print.h"

#include "llvm/IR/Instruction.h"
#include "llvm/IR/Intrinsics.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/Support/raw_ostream.h"

#include <gtest/gtest.h>

namespace matlens {
namespace {

class Domains : public testing::Test {
protected:
  Node stated(Op Kind, llvm::SmallVector<NodeId, 3> Operands, Domain Over,
              ScalarOp Does = {}) {
    return {.Kind = Kind,
            .Element = llvm::Type::getFloatTy(Context),
            .Operands = std::move(Operands),
            .Does = Does,
            .Stated = std::move(Over)};
  }

  Node access(Op Kind, unsigned Array, llvm::SmallVector<NodeId, 3> Operands,
              Domain Over) {
    Node N = stated(Kind, std::move(Operands), std::move(Over));
    N.Memory.Array = Array;
    return N;
  }

  static std::string printed(const Graph &G) {
    std::string Text;
    llvm::raw_string_ostream OS(Text);
    printGraph(G, nullptr, OS);
    return Text;
  }

  const AffineIndex I = AffineIndex::ofAxis(0), J = AffineIndex::ofAxis(1),
                    K = AffineIndex::ofAxis(2), L = AffineIndex::ofAxis(3);

private:
  llvm::LLVMContext Context;
};

/// out[i][j] = sum of image[2i + k][2j + l] * filter[k][l]
TEST_F(Domains, StridedConvolution) {
  auto Convolve = [&](unsigned Side) {
    Axis Image{Axis::Parallel, Side}, Filter{Axis::Parallel, 3},
        Out{Axis::Parallel, 4}, Tap{Axis::Reducing, 3};
    AccessMap Window = {I + I + K, J + J + L};
    return Graph{
        {access(Op::Load, 0, {}, {{Image, Image}, {{I, J}}}),
         access(Op::Load, 1, {}, {{Filter, Filter}, {{I, J}}}),
         stated(Op::Multiply, {0, 1}, {{Out, Out, Tap, Tap}, {Window, {K, L}}}),
         access(Op::Store, 2, {2}, {{Out, Out}, {{I, J}, {I, J}}})}};
  };
  EXPECT_EQ(findBrokenRule(Convolve(9)), std::nullopt);
  EXPECT_EQ(findBrokenRule(Convolve(8)), "node 2: a map leaves its operand");
  EXPECT_EQ(printed(Convolve(9)),
            R"(  %0 = load (i in 0..9, j in 0..9) float at array0[i, j]
  %1 = load (i in 0..3, j in 0..3) float at array1[i, j]
  %2 = multiply (i in 0..4, j in 0..4, sum k in 0..3, sum l in 0..3) float %0[2i+k, 2j+l] %1[k, l]
  %3 = store (i in 0..4, j in 0..4) float %2[i, j] at array2[i, j]
)");
}

/// Column i, from the diagonal down, loses its products with the columns before
/// it, and is divided by the root of its first element.
TEST_F(Domains, Cholesky) {
  Axis Down{Axis::Parallel, 8, I}, Done{Axis::Parallel, 8, {}, I},
      Summed{Axis::Reducing, 8, {}, I};
  Graph Column{
      {access(Op::Load, 0, {}, {{Down}, {{J, I}}}),
       access(Op::Load, 0, {}, {{Down, Done}, {{J, K}}}),
       stated(Op::Multiply, {1, 1}, {{Down, Summed}, {{J, K}, {I, K}}}),
       stated(Op::Elementwise, {0, 2}, {{Down}, {{J}, {J}}},
              {.Opcode = llvm::Instruction::FSub}),
       stated(Op::Elementwise, {3}, {{}, {AccessMap{I}}},
              {.Intrinsic = llvm::Intrinsic::sqrt}),
       stated(Op::Elementwise, {3, 4}, {{Down}, {{J}, {}}},
              {.Opcode = llvm::Instruction::FDiv}),
       access(Op::Store, 0, {5}, {{Down}, {{J}, {J, I}}})}};
  auto Looped = [](const Graph &Body) {
    return Graph{{Node{.Kind = Op::Loop,
                       .Stated = Domain{{Axis{Axis::Sequential, 8}}},
                       .Body = std::make_shared<Graph>(Body)}}};
  };
  EXPECT_EQ(findBrokenRule(Looped(Column)), std::nullopt);
  EXPECT_EQ(printed(Looped(Column)), R"(  %0 = loop (i in 0..8)
    %0 = load (j in i..8) float at array0[j, i]
    %1 = load (j in i..8, k in 0..i) float at array0[j, k]
    %2 = multiply (j in i..8, sum k in 0..i) float %1[j, k] %1[i, k]
    %3 = fsub (j in i..8) float %0[j] %2[j]
    %4 = sqrt () float %3[i]
    %5 = fdiv (j in i..8) float %3[j] %4[]
    %6 = store (j in i..8) float %5[j] at array0[j, i]
)");
  EXPECT_EQ(findBrokenRule(Column),
            "node 0: a bound follows an axis that is not outside it");
  Column.Nodes[4] = stated(Op::Elementwise, {3}, {{}, {{I, I}}},
                           {.Intrinsic = llvm::Intrinsic::sqrt});
  EXPECT_EQ(findBrokenRule(Looped(Column)),
            "in loop 0, node 4: a map lacks an index for a dimension, or has "
            "one too many");
}

} // namespace
} // namespace matlens
