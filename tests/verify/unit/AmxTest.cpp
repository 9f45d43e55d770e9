// The AMX emulator, against values worked out from Intel's pseudocode and
// against LLVM's scalarizer, which is an emulator of its own.

#include "analyzer/verify/amx/Tile.h"
#include "tests/verify/unit/Support.h"

#include "llvm/Support/Endian.h"
#include "llvm/TargetParser/Host.h"

using namespace llvm;
using namespace llvm::support::endian;
using namespace matlens;
using namespace matlens::run;
using namespace matlens::test;

namespace {

/// The bits of Start + Left . Right, for one row and one column.
uint32_t dot(TileProduct Kind, uint32_t Start, ArrayRef<uint16_t> Left,
             ArrayRef<uint16_t> Right) {
  unsigned Pairs = Left.size() / 2;
  Tile Sum{{1, 4}}, Row{{1, 4 * Pairs}}, Column{{Pairs, 4}};
  write32le(Sum.Rows[0].data(), Start);
  for (size_t K = 0; K < Left.size(); ++K) {
    write16le(&Row.Rows[0][2 * K], Left[K]);
    write16le(&Column.Rows[K / 2][K % 2 * 2], Right[K]);
  }
  multiplyTiles(Kind, Sum, Row, Column);
  return read32le(Sum.Rows[0].data());
}

TEST(Amx, TheFirstLetterIsTheSignOfTheLeftOperand) {
  // 0xFF is -1 or 255, and 0xFE is -2 or 254.
  EXPECT_EQ(dot(TileProduct::SS, 0, {0xFF, 0}, {0xFE, 0}), 2U);
  EXPECT_EQ(dot(TileProduct::SU, 0, {0xFF, 0}, {0xFE, 0}), uint32_t(-254));
  EXPECT_EQ(dot(TileProduct::US, 0, {0xFF, 0}, {0xFE, 0}), uint32_t(-510));
  EXPECT_EQ(dot(TileProduct::UU, 0, {0xFF, 0}, {0xFE, 0}), 255U * 254);
  EXPECT_EQ(dot(TileProduct::SS, 0x7FFFFFFF, {1, 0}, {1, 0}), 0x80000000U);
}

TEST(Amx, EvenAndOddTermsAreSummedApart) {
  constexpr uint16_t One = 0x3F80, Big = 0x4B80, MinusBig = 0xCB80; // 2^24
  // In rising k the first 1 would be lost: 2^24 + 1 - 2^24 + 1 = 1.
  EXPECT_EQ(bit_cast<float>(dot(TileProduct::Bf16, 0, {Big, One, MinusBig, One},
                                {One, One, One, One})),
            2);
  // Both halves meet before the accumulator: 2^24 + (1 + 1).
  EXPECT_EQ(bit_cast<float>(
                dot(TileProduct::Bf16, Big << 16, {One, One}, {One, One})),
            0x1p24 + 2);
}

TEST(Amx, OnlyHalvesKeepTheirDenormals) {
  // The denormal 2^-127 times 2^100; the normal 2^-126 times 0.5.
  EXPECT_EQ(dot(TileProduct::Bf16, 0, {0x0040, 0}, {0x7180, 0}), 0U);
  EXPECT_EQ(dot(TileProduct::Bf16, 0, {0x0080, 0}, {0x3F00, 0}), 0U);
  EXPECT_EQ(dot(TileProduct::Fp16, 1, {0, 0}, {0, 0}), 0U);
  EXPECT_EQ(bit_cast<float>(dot(TileProduct::Fp16, 0, {1, 0}, {0x3C00, 0})),
            0x1p-24);
}

// Three steps of a 3 x 20 bytes by 5 x 28 bytes product. The two sums change
// places on each step.
constexpr StringLiteral Steps = R"(
  define void @f(ptr noalias align 4 %a, ptr noalias align 4 %b, ptr noalias align 4 %c) {
  entry:
    %zero = call x86_amx @llvm.x86.tilezero.internal(i16 3, i16 28)
    %start = call x86_amx @llvm.x86.tileloadd64.internal(i16 3, i16 28, ptr %c, i64 32)
    br label %loop
  loop:
    %k = phi i64 [ 0, %entry ], [ %k.next, %loop ]
    %sum = phi x86_amx [ %start, %entry ], [ %other, %loop ]
    %other = phi x86_amx [ %zero, %entry ], [ %next, %loop ]
    %pa = getelementptr [20 x i8], ptr %a, i64 %k
    %pb = getelementptr [140 x i8], ptr %b, i64 %k
    %left = call x86_amx @llvm.x86.tileloadd64.internal(i16 3, i16 20, ptr %pa, i64 60)
    %right = call x86_amx @llvm.x86.tileloadd64.internal(i16 5, i16 28, ptr %pb, i64 28)
    %next = call x86_amx @llvm.x86.tdpbssd.internal(i16 3, i16 28, i16 20, x86_amx %sum, x86_amx %left, x86_amx %right)
    %k.next = add i64 %k, 1
    %more = icmp ult i64 %k.next, 3
    br i1 %more, label %loop, label %done
  done:
    call void @llvm.x86.tilestored64.internal(i16 3, i16 28, ptr %c, i64 32, x86_amx %next)
    ret void
  })";

/// The scalarizer wants vectors between the intrinsics, with a bitcast at each
/// end.
ModulePtr scalarized(StringRef IR) {
  ModulePtr M = parse(IR);
  Type *Vector = FixedVectorType::get(Type::getInt32Ty(M->getContext()), 256);
  Type *Amx = Type::getX86_AMXTy(M->getContext());
  auto All = to_vector(make_pointer_range(instructions(*M->getFunction("f"))));
  for (Instruction *I : All) {
    if (I->getType() != Amx)
      continue;
    auto Uses = to_vector(make_pointer_range(I->uses()));
    Value *AsVector = I;
    if (isa<PHINode>(I))
      I->mutateType(Vector);
    else
      AsVector = new BitCastInst(I, Vector, "", std::next(I->getIterator()));
    for (Use *U : Uses) {
      auto *User = cast<Instruction>(U->getUser());
      U->set(isa<PHINode>(User)
                 ? AsVector
                 : new BitCastInst(AsVector, Amx, "", User->getIterator()));
    }
  }
  ModulePtr Scalar = optimize(formatv("{0}", *M).str(),
                              {"-mtriple=x86_64", "-enable-x86-scalar-amx",
                               "-passes=x86-lower-amx-intrinsics,dce"});
  Scalar->setTargetTriple({});
  return Scalar;
}

report::Verification stepsWith(StringRef From, StringRef To) {
  static ModulePtr Original = scalarized(Steps);
  return verify(*Original, *parse(edited(Steps, From, To)), "f", {.Cases = 4});
}

TEST(Amx, IntegerProductsAgreeWithTheScalarizer) {
  for (StringRef Name : {"tdpbssd", "tdpbsud", "tdpbusd", "tdpbuud"}) {
    std::string IR = edited(Steps, "tdpbssd", Name);
    report::Verification V =
        verify(*scalarized(IR), *parse(IR), "f", {.Cases = 7});
    EXPECT_TRUE(isOk(V)) << Name.str();
    EXPECT_EQ(V.RanOn, "emulator");
  }
  EXPECT_TRUE(isWrong(stepsWith("tdpbssd", "tdpbsud"), "of `c` is"));
}

TEST(Amx, BFloatProductsAgreeWithTheScalarizer) {
  // It sums in another order, so the data must be whole numbers.
  std::string Whole = "entry:";
  for (auto [Name, Count, Type] :
       {std::tuple("a", 90, "bfloat"), std::tuple("b", 210, "bfloat"),
        std::tuple("c", 24, "float")})
    Whole += formatv(R"(
      %{0}.bytes = load <{1} x i8>, ptr %{0}, align 1
      %{0}.whole = sitofp <{1} x i8> %{0}.bytes to <{1} x {2}>
      store <{1} x {2}> %{0}.whole, ptr %{0}, align 4)",
                     Name, Count, Type);
  std::string IR =
      edited(edited(Steps, "tdpbssd", "tdpbf16ps"), "entry:", Whole);
  ModulePtr Original = scalarized(IR);
  EXPECT_TRUE(isOk(verify(*Original, *parse(IR), "f", {.Cases = 7})));
  EXPECT_TRUE(isWrong(
      verify(*Original, *parse(edited(IR, "bf16ps", "fp16ps")), "f", {}),
      "of `c` is"));
}

TEST(Amx, IllegalShapesAreRejected) {
  auto Zero = [](StringRef Shape) {
    return stepsWith("tilezero.internal(i16 3, i16 28",
                     ("tilezero.internal(" + Shape).str());
  };
  EXPECT_TRUE(isWrong(Zero("i16 17, i16 28"), "17 rows by 28 bytes, but"));
  EXPECT_TRUE(isWrong(Zero("i16 0, i16 28"), "0 rows by 28 bytes, but"));
  EXPECT_TRUE(isWrong(Zero("i16 3, i16 68"), "3 rows by 68 bytes, but"));
  EXPECT_TRUE(isWrong(Zero("i16 3, i16 26"), "3 rows by 26 bytes, but"));
  EXPECT_TRUE(isWrong(Zero("i16 4, i16 28"), "as an accumulator of 3 by 28"));
  EXPECT_TRUE(isWrong(stepsWith("i16 5, i16 28", "i16 4, i16 28"),
                      "as a right operand of 5 by 28"));
  EXPECT_TRUE(isWrong(stepsWith("i16 3, i16 20", "i16 3, i16 16"),
                      "as a left operand of 3 by 20"));
  EXPECT_TRUE(isWrong(stepsWith("x86_amx %right", "x86_amx %left"),
                      "one tile as two operands"));
}

TEST(Amx, TileAccessesAreChecked) {
  EXPECT_TRUE(isWrong(stepsWith("%pa, i64 60", "%pa, i64 64"),
                      "reads byte 180 of `a`"));
  EXPECT_TRUE(isWrong(stepsWith("i64 32, x86_amx", "i64 28, x86_amx"),
                      "writes byte 28 of `c`"));
  EXPECT_TRUE(isWrong(
      stepsWith(
          "%zero = call x86_amx @llvm.x86.tilezero.internal(i16 3, i16 28",
          R"(%local = alloca [80 x i8]
                   %zero = call x86_amx @llvm.x86.tileloadd64.internal(i16 3, i16 28, ptr %local, i64 28)"),
      "reads 28 bytes at offset 56 of a local of 80 bytes"));
}

} // namespace
