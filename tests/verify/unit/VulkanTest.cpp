// Modules written by hand, on lavapipe: subgroups of 8 lanes and 8x8x8
// products.

#include "analyzer/verify/Device.h"
#include "tests/verify/unit/Support.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"

#include <filesystem>

using namespace llvm;
using namespace matlens;
using namespace matlens::test;

namespace {

class Vulkan : public testing::Test {
  void SetUp() override {
    std::error_code Missing;
    for (const auto &File : std::filesystem::directory_iterator(
             SPIRV_PREFIX "/share/vulkan/icd.d", Missing))
      setenv("VK_DRIVER_FILES", File.path().c_str(), 1);
    if (Missing)
      GTEST_SKIP() << "put micromamba on PATH and run ./dev test";
  }
};

/// Body has the arguments as %a and %c, the lane as %lane, and some types.
std::string moduleOf(StringRef Body) {
  return formatv(R"(
    OpCapability Shader
    OpCapability Int8
    OpCapability Int64
    OpCapability StorageBuffer8BitAccess
    OpCapability VulkanMemoryModel
    OpCapability PhysicalStorageBufferAddresses
    OpCapability CooperativeMatrixKHR
    OpExtension "SPV_KHR_cooperative_matrix"
    OpMemoryModel PhysicalStorageBuffer64 Vulkan
    OpEntryPoint GLCompute %main "k" %arguments %index
    OpExecutionMode %main LocalSize 8 1 1
    OpDecorate %index BuiltIn LocalInvocationIndex
    OpDecorate %Words Block
    OpMemberDecorate %Words 0 Offset 0
    OpMemberDecorate %Words 1 Offset 8
    OpDecorate %arguments DescriptorSet 0
    OpDecorate %arguments Binding 0
    %void = OpTypeVoid
    %Main = OpTypeFunction %void
    %bool = OpTypeBool
    %i8 = OpTypeInt 8 0
    %i32 = OpTypeInt 32 0
    %i64 = OpTypeInt 64 0
    %f32 = OpTypeFloat 32
    %zero = OpConstant %i32 0
    %one = OpConstant %i32 1
    %two = OpConstant %i32 2
    %subgroup = OpConstant %i32 3
    %size = OpConstant %i32 8
    %third = OpConstant %f32 0.33333334
    %Left = OpTypeCooperativeMatrixKHR %i8 %subgroup %size %size %zero
    %Right = OpTypeCooperativeMatrixKHR %i8 %subgroup %size %size %one
    %Sums = OpTypeCooperativeMatrixKHR %i32 %subgroup %size %size %two
    %none = OpConstantComposite %Sums %zero
    %Words = OpTypeStruct %i64 %i64
    %ToWords = OpTypePointer StorageBuffer %Words
    %ToWord = OpTypePointer StorageBuffer %i64
    %ToIndex = OpTypePointer Input %i32
    %ToI8 = OpTypePointer PhysicalStorageBuffer %i8
    %ToI32 = OpTypePointer PhysicalStorageBuffer %i32
    %ToI64 = OpTypePointer PhysicalStorageBuffer %i64
    %ToF32 = OpTypePointer PhysicalStorageBuffer %f32
    %arguments = OpVariable %ToWords StorageBuffer
    %index = OpVariable %ToIndex Input
    %main = OpFunction %void None %Main
    %entry = OpLabel
    %lane = OpLoad %i32 %index
    %word0 = OpAccessChain %ToWord %arguments %zero
    %word1 = OpAccessChain %ToWord %arguments %one
    %a = OpLoad %i64 %word0
    %c = OpLoad %i64 %word1
    {0}
    OpReturn
    OpFunctionEnd)",
                 Body);
}

// The pointers may overlap.
constexpr StringLiteral Square = R"(
  define void @f(ptr align 16 %a, ptr align 16 %c) {
    %bytes = load <64 x i8>, ptr %a, align 16
    %wide = sext <64 x i8> %bytes to <64 x i32>
    %p = call <64 x i32> @llvm.matrix.multiply(<64 x i32> %wide, <64 x i32> %wide, i32 8, i32 8, i32 8)
    store <64 x i32> %p, ptr %c, align 16
    ret void
  })";

constexpr StringLiteral Signed =
    "MatrixASignedComponentsKHR|MatrixBSignedComponentsKHR|"
    "MatrixCSignedComponentsKHR|MatrixResultSignedComponentsKHR";

std::string squareModule() {
  return moduleOf(formatv(R"(
    %from = OpConvertUToPtr %ToI8 %a
    %to = OpConvertUToPtr %ToI32 %c
    %left = OpCooperativeMatrixLoadKHR %Left %from %one %size Aligned 8
    %right = OpCooperativeMatrixLoadKHR %Right %from %one %size Aligned 8
    %p = OpCooperativeMatrixMulAddKHR %Sums %left %right %none {0}
    OpCooperativeMatrixStoreKHR %to %p %one %size Aligned 16)",
                          Signed)
                      .str());
}

report::Verification onDevice(StringRef Original, StringRef Assembly,
                              unsigned Lanes = 8) {
  Launch How{"k",
             Lanes,
             {{KernelArgument::Pointer, "a"}, {KernelArgument::Pointer, "c"}}};
  return verifyKernel(*parse(Original), "f",
                      {.For = Target::SpirvKhr, .Binary = assemble(Assembly)},
                      How, {.MatrixUnit = true});
}

report::Verification squareWith(StringRef From, StringRef To) {
  return onDevice(Square, edited(squareModule(), From, To));
}

TEST_F(Vulkan, TheDeviceListsItsShapes) {
  VulkanDevice Device = cantFail(queryVulkanDevice());
  EXPECT_TRUE(Device.Name.starts_with("llvmpipe"));
  EXPECT_EQ(Device.SubgroupSize, 8U);
  for (UnitType Type : {UnitType::F16, UnitType::S8, UnitType::U8})
    EXPECT_TRUE(any_of(Device.Shapes, [&](const DeviceShape &S) {
      return S.Operands == Type && S.Size == TileSize{8, 8, 8};
    }));
}

TEST_F(Vulkan, WithoutADriverTheCureIsNamed) {
  setenv("VK_DRIVER_FILES", "missing.json", 1);
  EXPECT_TRUE(StringRef(toString(queryVulkanDevice().takeError()))
                  .contains("lavapipe"));
  EXPECT_TRUE(isNotRun(onDevice(Square, squareModule()), "no Vulkan driver"));
}

TEST_F(Vulkan, ARightProductPassesAndAWrongOneFails) {
  report::Verification V = onDevice(Square, squareModule());
  EXPECT_TRUE(isOk(V));
  EXPECT_TRUE(V.RanOn.starts_with("llvmpipe"));
  EXPECT_TRUE(isWrong(squareWith(Signed, ""), "of `c` is"));
  EXPECT_TRUE(isWrong(
      onDevice(
          edited(
              Square, "store <64 x i32> %p",
              "%head = extractelement <64 x i32> %p, i32 0\nstore i32 %head"),
          squareModule()),
      "writes byte 4 of `c`"));
}

TEST_F(Vulkan, WhatTheDeviceDoesNotListIsRefused) {
  EXPECT_TRUE(isNotRun(squareWith("%i32 8", "%i32 16"),
                       "lists no product of 16x16 s8"));
  EXPECT_TRUE(
      isNotRun(squareWith("MatrixBSignedComponentsKHR|", ""), "s8 by 8x8 u8"));
  EXPECT_TRUE(isNotRun(onDevice(Square, squareModule(), 256),
                       "subgroups of 256 lanes"));
  EXPECT_TRUE(isNotRun(squareWith("OpCapability Int8",
                                  "OpCapability Int8\nOpCapability Geometry"),
                       "capability 2"));
}

TEST_F(Vulkan, OverlappingPointersStillOverlap) {
  // The kernel forgets that its store may change what it loads.
  StringRef Original = R"(
    define void @f(ptr %a, ptr %c) {
      store i32 1, ptr %c
      %v = load i32, ptr %a
      %w = add i32 %v, 2
      store i32 %w, ptr %c
      ret void
    })";
  std::string Right = moduleOf(R"(
    %from = OpConvertUToPtr %ToI32 %a
    %to = OpConvertUToPtr %ToI32 %c
    OpStore %to %one Volatile|Aligned 4
    %v = OpLoad %i32 %from Volatile|Aligned 4
    %w = OpIAdd %i32 %v %two
    OpStore %to %w Volatile|Aligned 4)");
  EXPECT_TRUE(isOk(onDevice(Original, Right)));
  EXPECT_TRUE(
      isWrong(onDevice(Original, edited(Right, "OpStore %to %one", "; ")),
              "`a` = `c`|`c` = `a`"));
}

TEST_F(Vulkan, PointersInMemoryAndEstimatedQuotients) {
  StringRef Original = R"(
    define void @f(ptr noalias %a, ptr noalias %c) {
      %p = load ptr, ptr %a
      %v = load float, ptr %p
      %q = fdiv float %v, 3.0
      store float %q, ptr %p
      store ptr %p, ptr %c
      ret void
    })";
  std::string Module = moduleOf(R"(
    %first = OpIEqual %bool %lane %zero
    OpSelectionMerge %end None
    OpBranchConditional %first %work %end
    %work = OpLabel
    %from = OpConvertUToPtr %ToI64 %a
    %to = OpConvertUToPtr %ToI64 %c
    %address = OpLoad %i64 %from Aligned 8
    %p = OpConvertUToPtr %ToF32 %address
    %v = OpLoad %f32 %p Aligned 4
    %q = OpFMul %f32 %v %third
    OpStore %p %q Aligned 4
    OpStore %to %address Aligned 8
    OpBranch %end
    %end = OpLabel)");
  EXPECT_TRUE(isOk(onDevice(Original, Module)));
  EXPECT_TRUE(isWrong(
      onDevice(Original, edited(Module, "0.33333334", "0.33334")), "within"));
}

TEST_F(Vulkan, ASessionCanBeCarriedToAnotherMachine) {
  SmallString<64> Folder;
  ASSERT_FALSE(sys::fs::createUniqueDirectory("matlens", Folder));
  setenv("MATLENS_VULKAN_SESSIONS", Folder.c_str(), 1);
  scope_exit Leave([&] {
    unsetenv("MATLENS_VULKAN_SESSIONS");
    std::filesystem::remove_all(Folder.c_str());
  });
  EXPECT_TRUE(
      StringRef(toString(queryVulkanDevice().takeError())).contains("replay"));
  EXPECT_TRUE(isNotRun(onDevice(Square, squareModule()), "recorded"));
  EXPECT_TRUE(isNotRun(squareWith(Signed, ""), "recorded"));

  std::string Runner =
      (sys::path::parent_path(sys::fs::getMainExecutable("", nullptr)) +
       "/matlens-vulkan")
          .str();
  ASSERT_EQ(sys::ExecuteAndWait(Runner, {Runner, "replay", Folder}), 0);
  setenv("VK_DRIVER_FILES", "missing.json", 1);
  EXPECT_EQ(cantFail(queryVulkanDevice()).SubgroupSize, 8U);
  EXPECT_TRUE(isOk(onDevice(Square, squareModule())));
  EXPECT_TRUE(isWrong(squareWith(Signed, ""), "of `c` is"));
  EXPECT_TRUE(
      isNotRun(onDevice(edited(Square, "ptr %c, align 16", "ptr %a, align 16"),
                        squareModule()),
               "other cases"));
}

} // namespace
