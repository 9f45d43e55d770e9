// Plans for graphs that no IR function stands behind.

#include "lowering/schedule/Planner.h"
#include "lowering/units/Units.h"

#include "llvm/IR/LLVMContext.h"
#include "llvm/IR/Type.h"

#include <gtest/gtest.h>

namespace matlens {
namespace {

/// C = A * B in floats, for 16 registers of 256 bits.
Plan planProduct(unsigned M, unsigned N, unsigned K) {
  llvm::LLVMContext Context;
  llvm::Type *Float = llvm::Type::getFloatTy(Context);
  Graph G{{{Op::Load, {M, K}, Float},
           {Op::Load, {K, N}, Float},
           {Op::Multiply, {M, N}, Float, {0, 1}},
           {Op::Store, {M, N}, Float, {2}}}};
  for (auto [Id, Each] : llvm::enumerate(G.Nodes)) {
    Each.Raised = Layout::ColumnMajor;
    Each.Memory.RowBytes = 4;
    Each.Memory.Array = Id;
  }
  Machine Cpu{.VectorBits = 256,
              .Registers = 16,
              .PerCycle = {2, 2, 1, 1, 3, 4, 4},
              .HasHeap = true,
              .Units = allUnits()};
  Options Opts;
  Opts.Goal = Target::Tiles;
  std::vector<Decision> Decisions;
  return makePlan(G, Opts, Cpu, MemorySafety(), {}, Decisions);
}

TEST(Planner, KeepsTheSumsOfASmallProductInRegisters) {
  Plan P = planProduct(48, 24, 32);
  ASSERT_EQ(P.Regions.size(), 1U);
  const Region &R = P.Regions.front();
  EXPECT_TRUE(std::holds_alternative<OuterProduct>(R.Kernel));
  EXPECT_TRUE(R.fuses(2, Role::Result));
  // One strip of the left operand and one broadcast need registers too.
  EXPECT_LE(countStrips(R.Tile, 8), 14U);
  EXPECT_GE(countStrips(R.Tile, 8), 8U) << "two ports, four cycles a sum";
}

TEST(Planner, BlocksAProductWhoseLeftOperandOutgrowsTheCache) {
  Plan P = planProduct(512, 512, 512);
  ASSERT_EQ(P.Regions.size(), 1U);
  const Blocked *Kernel = P.Regions.front().blocked();
  ASSERT_NE(Kernel, nullptr);
  EXPECT_TRUE(Kernel->hasBuffer(Role::Left));
  EXPECT_EQ(Kernel->Where, Storage::Heap);
}

} // namespace
} // namespace matlens
