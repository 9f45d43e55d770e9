// The subgroup emulator. Each expected value is worked out from "Mapping Matrix
// Data to Invocations" in SPV_INTEL_subgroup_matrix_multiply_accumulate.

#include "analyzer/verify/subgroup/Multiply.h"
#include "tests/verify/unit/Support.h"

#include "llvm/Support/Endian.h"

using namespace llvm;
using namespace llvm::support::endian;
using namespace matlens;
using namespace matlens::run;
using namespace matlens::test;

namespace {

Expected<SubgroupMultiply> multiply(unsigned Lanes, unsigned K, StringRef A,
                                    StringRef B, StringRef C, unsigned Flags) {
  ModulePtr M = parse(formatv(R"(
    declare {3} @mma(i32, {1}, {2}, {3}, i32)
    define void @f() {{
      call {3} @mma(i32 {0}, {1} poison, {2} poison, {3} poison, i32 {4})
      ret void
    })",
                              K, A, B, C, Flags)
                          .str());
  return SubgroupMultiply::read(
      cast<CallInst>(M->getFunction("f")->front().front()), Lanes);
}

using Bytes = std::array<uint8_t, 32>;

void setShort(Bytes &Of, unsigned Component, uint16_t Value) {
  write16le(&Of[2 * Component], Value);
}
void setWord(Bytes &Of, unsigned Component, uint32_t Value) {
  write32le(&Of[4 * Component], Value);
}
void setFloat(Bytes &Of, unsigned Component, float Value) {
  setWord(Of, Component, bit_cast<uint32_t>(Value));
}

/// The components of the result that are not 0, by lane and component.
template <typename T>
using Results = std::map<std::pair<unsigned, unsigned>, T>;

template <typename T>
Results<T> resultsOf(Expected<SubgroupMultiply> Op,
                     std::vector<LaneOperands> Lanes) {
  cantFail(std::move(Op)).run(Lanes);
  Results<T> Found;
  for (unsigned Lane = 0; Lane < Lanes.size(); ++Lane)
    for (unsigned Row = 0; Row < 8; ++Row)
      if (T Value = bit_cast<T>(read32le(&Lanes[Lane].C[4 * Row])))
        Found[{Lane, Row}] = Value;
  return Found;
}

TEST(Subgroup, Int8OnSixteenLanes) {
  std::vector<LaneOperands> L(16);
  setShort(L[6].A, 5, 0xFD02);    // a(5,12) = 2, a(5,13) = -3 or 253
  setShort(L[15].A, 0, 0x0700);   // a(0,31) = 7
  setWord(L[9].B, 3, 0x0000F60A); // b(12,9) = 10, b(13,9) = -10 or 246
  setWord(L[2].B, 7, 0x04000000); // b(31,2) = 4
  setWord(L[2].C, 0, 0x7FFFFFFF); // c(0,2), which wraps
  for (auto [Signs, Sum] :
       {std::pair(0, 20 + 253 * 246), std::pair(1, 20 - 3 * 246),
        std::pair(2, 20 - 253 * 10), std::pair(3, 20 + 30)})
    EXPECT_EQ(resultsOf<int32_t>(multiply(16, 32, "<8 x i16>", "<8 x i32>",
                                          "<8 x i32>", 0x30 | Signs),
                                 L),
              (Results<int32_t>{{{9, 5}, Sum}, {{2, 0}, INT32_MIN + 27}}));
}

TEST(Subgroup, Int8OnEightLanes) {
  std::vector<LaneOperands> L(8);
  setWord(L[3].A, 1, 0x04030201); // a(1,12..15) = 1, 2, 3, 4
  setWord(L[7].B, 3, 0x64000A00); // b(13,7) = 10, b(15,7) = 100
  EXPECT_EQ(
      resultsOf<int32_t>(
          multiply(8, 32, "<2 x i32>", "<8 x i32>", "<2 x i32>", 0x33), L),
      (Results<int32_t>{{{7, 1}, 420}}));
}

TEST(Subgroup, SixteenBitFloats) {
  // 0x4000 is 2 in both formats; 0x4200 is 3 as half and 32 as bfloat.
  std::vector<LaneOperands> L(16);
  setShort(L[11].A, 3, 0x4000);   // a(3,11)
  setWord(L[4].B, 5, 0x42004000); // b(10,4), b(11,4)
  setFloat(L[4].C, 3, 0.5);
  for (auto [Flags, Sum] : {std::pair(0xC00, 6.5F), std::pair(0x3000, 64.5F)})
    EXPECT_EQ(resultsOf<float>(multiply(16, 16, "<4 x i16>", "<8 x i32>",
                                        "<4 x float>", Flags),
                               L),
              (Results<float>{{{4, 3}, Sum}}));

  L.assign(8, {});
  setWord(L[5].A, 0, 0x40000000); // a(0,11)
  setWord(L[4].B, 5, 0x42004000);
  EXPECT_EQ(
      resultsOf<float>(multiply(8, 16, "i32", "<8 x i32>", "float", 0xC00), L),
      (Results<float>{{{4, 0}, 6}}));
}

TEST(Subgroup, Tf32HasOddRowsInTheUpperLanes) {
  std::vector<LaneOperands> L(16);
  setFloat(L[2].A, 3, 3);                      // a(6,2)
  setFloat(L[10].A, 0, 1 + 0x1p-10 + 0x1p-12); // a(1,2), whose last bit is lost
  setFloat(L[13].B, 2, 2);                     // b(2,13)
  EXPECT_EQ(resultsOf<float>(multiply(16, 8, "<4 x float>", "<8 x float>",
                                      "<8 x float>", 0x300),
                             L),
            (Results<float>{{{13, 6}, 6}, {{13, 1}, 2 + 0x1p-9}}));
  // With one row, what the upper lanes pass is ignored.
  EXPECT_TRUE(resultsOf<float>(
                  multiply(16, 8, "float", "<8 x float>", "float", 0x300), L)
                  .empty());
}

TEST(Subgroup, IllegalMultipliesAreRejected) {
  auto Says = [](Expected<SubgroupMultiply> Op, StringRef Why) {
    std::string Text = toString(Op.takeError());
    return testing::AssertionResult(StringRef(Text).contains(Why)) << Text;
  };
  StringRef Shorts = "<8 x i16>", Words = "<8 x i32>", Floats = "<8 x float>";
  EXPECT_TRUE(Says(multiply(16, 7, Shorts, Words, Words, 0x30), "K = 7"));
  EXPECT_TRUE(Says(multiply(32, 32, Shorts, Words, Words, 0x30), "32 lanes"));
  EXPECT_TRUE(Says(multiply(8, 8, Floats, Floats, Floats, 0x300), "8 lanes"));
  EXPECT_TRUE(
      Says(multiply(16, 32, "<3 x i16>", Words, "<3 x i32>", 0x30), "M = 3"));
  EXPECT_TRUE(
      Says(multiply(8, 32, Shorts, Words, Words, 0x30), "A is <8 x i16>"));
  EXPECT_TRUE(
      Says(multiply(16, 32, Shorts, Shorts, Words, 0x30), "B is <8 x i16>"));
  EXPECT_TRUE(
      Says(multiply(16, 16, Shorts, Words, Words, 0xC00), "C is <8 x i32>"));
  for (unsigned Flags : {0x0, 0x400, 0x2400, 0xC01, 0xC30})
    EXPECT_TRUE(Says(multiply(16, 16, Shorts, Words, Floats, Flags), "flags"));
}

// 2 (a B) s, for one row a of 32 bytes and a B of 16 columns.
constexpr StringLiteral Original = R"(
  define <16 x i32> @f(ptr noalias %a, <512 x i8> %b, i32 %s) {
    %row = load <32 x i8>, ptr %a, align 2
    %left = sext <32 x i8> %row to <32 x i32>
    %right = zext <512 x i8> %b to <512 x i32>
    %p = call <16 x i32> @llvm.matrix.multiply(<32 x i32> %left, <512 x i32> %right, i32 1, i32 32, i32 16)
    %one = insertelement <16 x i32> poison, i32 %s, i32 0
    %all = shufflevector <16 x i32> %one, <16 x i32> poison, <16 x i32> zeroinitializer
    %twice = add <16 x i32> %p, %p
    %r = mul <16 x i32> %twice, %all
    ret <16 x i32> %r
  })";

// Each lane leaves its sum in scratch, and finishes that of its neighbour.
constexpr StringLiteral Kernel = R"(
  target triple = "spirv64v1.2-unknown-unknown"
  define spir_kernel void @k(ptr addrspace(1) %a, ptr addrspace(1) %b, i32 %s, ptr addrspace(1) %r, ptr addrspace(1) %t) {
  entry:
    %lane = call spir_func i32 @_Z22get_sub_group_local_idv()
    %pa = getelementptr i16, ptr addrspace(1) %a, i32 %lane
    %pb = getelementptr <8 x i32>, ptr addrspace(1) %b, i32 %lane
    %left = load i16, ptr addrspace(1) %pa
    %right = load <8 x i32>, ptr addrspace(1) %pb
    br label %loop
  loop:
    %step = phi i32 [ 0, %entry ], [ %step.next, %loop ]
    %sum = phi i32 [ 0, %entry ], [ %next, %loop ]
    %next = call spir_func i32 @__spirv_SubgroupMatrixMultiplyAccumulateINTEL(i32 32, i16 %left, <8 x i32> %right, i32 %sum, i32 49)
    %step.next = add i32 %step, 1
    %more = icmp ult i32 %step.next, 2
    br i1 %more, label %loop, label %done
  done:
    %own = getelementptr i32, ptr addrspace(1) %t, i32 %lane
    store i32 %next, ptr addrspace(1) %own
    call spir_func void @_Z22__spirv_ControlBarrieriii(i32 2, i32 2, i32 528)
    %neighbour = xor i32 %lane, 1
    %from = getelementptr i32, ptr addrspace(1) %t, i32 %neighbour
    %to = getelementptr i32, ptr addrspace(1) %r, i32 %neighbour
    %p = load i32, ptr addrspace(1) %from
    %scaled = mul i32 %p, %s
    store i32 %scaled, ptr addrspace(1) %to
    ret void
  }
  declare spir_func i32 @_Z22get_sub_group_local_idv()
  declare spir_func void @_Z22__spirv_ControlBarrieriii(i32, i32, i32)
  declare spir_func i32 @__spirv_SubgroupMatrixMultiplyAccumulateINTEL(i32, i16, <8 x i32>, i32, i32))";

report::Verification runKernel(StringRef IR, uint64_t ScratchBytes = 64,
                               const VerifyOptions &Opts = {}) {
  using enum KernelArgument::Role;
  Launch How{"k",
             16,
             {{Pointer, "a"},
              {KernelArgument::Value, "b"},
              {Scalar, "s"},
              {Result},
              {Scratch, "", "", ScratchBytes}}};
  return verifyKernel(*parse(Original), "f", {.Ir = parse(IR).get()}, How,
                      Opts);
}

report::Verification kernelWith(StringRef From, StringRef To) {
  return runKernel(edited(Kernel, From, To));
}

TEST(Subgroup, AKernelGetsItsArguments) {
  report::Verification V = runKernel(Kernel);
  EXPECT_TRUE(isOk(V));
  EXPECT_EQ(V.RanOn, "emulator");
  EXPECT_TRUE(isOk(runKernel(edited(Kernel, "%p, %s", "%p, -3"), 64,
                             {.Parameters = {{2, -3}}})));
  EXPECT_TRUE(isOk(runKernel(Kernel, 64, {.Parameters = {{2, -3}}})));
  EXPECT_TRUE(isWrong(kernelWith("i32 49", "i32 50"), "of the result is"));
  EXPECT_TRUE(isWrong(kernelWith("(i32 32,", "(i32 16,"), "K = 16"));
}

TEST(Subgroup, AMissingBarrierShows) {
  StringRef Race =
      "lane 1 writes byte 4 of the scratch buffer, which lane 0 reads";
  EXPECT_TRUE(isWrong(kernelWith("call spir_func void", "; "), Race));
  // These wait, but order no global memory.
  for (StringRef Weak : {"i32 2, i32 272", "i32 2, i32 512", "i32 4, i32 528"})
    EXPECT_TRUE(isWrong(kernelWith("i32 2, i32 528", Weak), "no barrier"));
}

TEST(Subgroup, AllLanesMustArrive) {
  EXPECT_TRUE(
      isWrong(kernelWith("%step.next, 2", "%step.next, %lane"),
              "lane 0 waits at .* barrier, but lane 2 waits at .* multiply"));
}

TEST(Subgroup, ScratchIsGarbageAndHasAnEnd) {
  EXPECT_TRUE(isWrong(kernelWith("store i32 %next", "; "), "of the result is"));
  EXPECT_TRUE(isWrong(runKernel(Kernel, 60), "writes byte 60 of the scratch"));
}

} // namespace
