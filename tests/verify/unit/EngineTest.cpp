// Every function with matrix code in the examples and hazards runs without a
// driver, and the engine lowers it right.

#include "analyzer/input/Analyses.h"
#include "analyzer/input/Input.h"
#include "analyzer/support/Files.h"
#include "lowering/Lower.h"
#include "tests/verify/unit/Support.h"

#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/Utils/Cloning.h"

#include <filesystem>

using namespace llvm;
using namespace matlens;
using namespace matlens::test;

namespace {

std::vector<std::string> matrixFiles() {
  // These hold plain loops, code for a matrix unit, or no function at all.
  auto IsOther = [](StringRef Name) {
    return Name.starts_with("loops_") || Name.contains("_by_hand") ||
           Name.ends_with(".hpp") || Name.ends_with(".cfg");
  };
  std::vector<std::string> Paths;
  for (const char *Folder :
       {SOURCE_DIR "/data/examples", SOURCE_DIR "/tests/hazards"})
    for (const auto &File : std::filesystem::directory_iterator(Folder))
      if (!IsOther(File.path().filename().native()))
        Paths.push_back(File.path());
  sort(Paths);
  return Paths;
}

class EachFile : public testing::TestWithParam<std::string> {};

TEST_P(EachFile, EveryFunctionPasses) {
  InitializeNativeTarget();
  LLVMContext Context;
  // One example names another architecture, but needs nothing of it.
  Input In = cantFail(readInput(*cantFail(readFile(GetParam())),
                                {.Triple = LLVM_HOST_TRIPLE}, Context));
  cantFail(simplify(In, Plugin::LoadedWithLoops));
  ModulePtr Original = CloneModule(*In.Code);
  Analyses Known(In.Machine.get());
  std::vector<StringRef> Symbols;
  for (Function &F : *In.Code) {
    if (F.isDeclaration())
      continue;
    PlannedFunction Planned =
        cantFail(planLowering(F, Known.ofFunctions(), {}));
    if (Planned.Expressions.Nodes.empty())
      continue;
    emitLowering(F, Planned);
    Symbols.push_back(F.getName());
  }
  EXPECT_FALSE(Symbols.empty());
  for (StringRef Symbol : Symbols)
    EXPECT_TRUE(isOk(verify(*Original, *In.Code, Symbol, {.Cases = 8})))
        << Symbol.str();
}

INSTANTIATE_TEST_SUITE_P(
    Engine, EachFile, testing::ValuesIn(matrixFiles()), [](const auto &Info) {
      return std::filesystem::path(Info.param).stem().string();
    });

} // namespace
