// The verifier on the examples and hazards, against LLVM's own pass: it must
// pass what that pass gets right and find what it gets wrong.

#include "tests/verify/unit/Support.h"

using namespace llvm;
using namespace matlens;
using namespace matlens::test;

namespace {

class RightByLLVM : public testing::TestWithParam<const char *> {};

TEST_P(RightByLLVM, EveryFunctionPasses) {
  ModulePtr Original = load(GetParam());
  ModulePtr Lowered = lowerWithLLVM(*Original);
  unsigned Functions = 0;
  for (const Function &F : *Original)
    if (!F.isDeclaration() && !F.hasLocalLinkage()) {
      ++Functions;
      EXPECT_TRUE(isOk(verify(*Original, *Lowered, F.getName(), {})))
          << F.getName().str();
    }
  EXPECT_GT(Functions, 0U);
}

INSTANTIATE_TEST_SUITE_P(
    Corpus, RightByLLVM,
    testing::Values(
        "data/examples/blocked_gemm.c", "data/examples/dct8.c",
        "data/examples/kalman6.c", "data/examples/loops_gemm_int8.c",
        "data/examples/lqr_wrapper.cpp", "data/examples/quant_layer.c",
        "data/examples/shared_power.c", "data/examples/transform4.c",
        "tests/hazards/bitcast_changes_count.ll",
        "tests/hazards/mixed_address_spaces.ll",
        "tests/hazards/narrow_stride.ll",
        "tests/hazards/select_scalar_and_mask.ll",
        "tests/hazards/strided_subblock.ll"));

struct Fault {
  const char *File, *Symbol, *Reason;
};

class WrongByLLVM : public testing::TestWithParam<Fault> {};

TEST_P(WrongByLLVM, TheFaultIsFound) {
  ModulePtr Original = load(std::string("tests/hazards/") + GetParam().File);
  EXPECT_TRUE(isWrong(
      verify(*Original, *lowerWithLLVM(*Original), GetParam().Symbol, {}),
      GetParam().Reason));
}

INSTANTIATE_TEST_SUITE_P(
    Corpus, WrongByLLVM,
    testing::Values(
        Fault{"dot_underaligned.ll", "dot_underaligned", "aligned to 64"},
        Fault{"inplace_in_loop.ll", "inplace_in_loop", "crashes"},
        Fault{"overwrite_noalias.ll", "overwrite_noalias", "of `c` is"},
        Fault{"packed_i24_transpose.ll", "packed_i24_transpose", "byte 18"},
        Fault{"stale_operand.c", "step", "of `c` is"},
        Fault{"stale_operand.c", "main", "of `C` is 9 but should be 6"},
        Fault{"store_before_multiply.ll", "store_before_multiply", "should be"},
        Fault{"sum_of_unlike_transposes.ll", "sum_of_unlike_transposes",
              "of `c` is"},
        Fault{"volatile_operands.ll", "volatile_operands", "more volatile"}),
    [](const auto &Info) { return Info.param.Symbol; });

} // namespace
