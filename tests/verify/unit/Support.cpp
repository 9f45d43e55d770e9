#include "tests/verify/unit/Support.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/AsmParser/Parser.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/SourceMgr.h"

using namespace llvm;
using matlens::report::Verdict;

namespace matlens::test {
namespace {

LLVMContext &context() {
  static LLVMContext Context;
  return Context;
}

ModulePtr orDie(ModulePtr M, const SMDiagnostic &Diagnostic) {
  if (!M)
    reportFatalUsageError(Diagnostic.getMessage() + ": " +
                          Diagnostic.getLineContents());
  return M;
}

ModulePtr read(StringRef Path) {
  SMDiagnostic Diagnostic;
  return orDie(parseIRFile(Path, Diagnostic, context()), Diagnostic);
}

struct TemporaryFile {
  TemporaryFile(StringRef Suffix, StringRef Content) {
    int Descriptor = -1;
    cantFail(errorCodeToError(
        sys::fs::createTemporaryFile("matlens", Suffix, Descriptor, Path)));
    raw_fd_ostream(Descriptor, /*shouldClose=*/true) << Content;
    Remover.setFile(Path);
  }

  SmallString<64> Path;
  FileRemover Remover;
};

void execute(ArrayRef<StringRef> Command) {
  if (sys::ExecuteAndWait(Command[0], Command) != 0)
    reportFatalUsageError(Command[0] + " failed");
}

ModulePtr outputOf(StringRef Tool, SmallVector<StringRef> Arguments) {
  TemporaryFile Output("bc", "");
  std::string Program = (LLVM_TOOLS_DIR "/" + Tool).str();
  Arguments.insert(Arguments.begin(), {Program, "-o", Output.Path});
  execute(Arguments);
  return read(Output.Path);
}

/// Given to the front end alone, -fenable-matrix leaves the intrinsics in.
ModulePtr runClang(StringRef Path, StringRef Level) {
  return outputOf("clang",
                  {Path, Level, "-g", "-c", "-emit-llvm", "-fno-vectorize",
                   "-fno-slp-vectorize", "-fno-discard-value-names", "-Xclang",
                   "-fenable-matrix"});
}

testing::AssertionResult has(const report::Verification &V, Verdict Wanted,
                             StringRef Reason) {
  static constexpr std::array Names = {"ok", "wrong", "not-run"};
  return testing::AssertionResult(V.Result == Wanted &&
                                  Regex(Reason).match(V.Reason))
         << Names[to_underlying(V.Result)] << " after " << V.Cases
         << " cases: " << V.Reason;
}

} // namespace

ModulePtr parse(StringRef IR) {
  SMDiagnostic Diagnostic;
  return orDie(parseAssemblyString(IR, Diagnostic, context()), Diagnostic);
}

ModulePtr load(StringRef Path, StringRef Level) {
  std::string Full = (SOURCE_DIR "/" + Path).str();
  return Path.ends_with(".ll") ? read(Full) : runClang(Full, Level);
}

ModulePtr compile(StringRef CSource, StringRef Level) {
  return runClang(TemporaryFile("c", CSource).Path, Level);
}

ModulePtr optimize(StringRef IR, ArrayRef<StringRef> Arguments) {
  TemporaryFile Input("ll", IR);
  SmallVector<StringRef> All{Input.Path};
  append_range(All, Arguments);
  return outputOf("opt", All);
}

ModulePtr lowerWithLLVM(const Module &M, ArrayRef<StringRef> Flags) {
  SmallVector<StringRef> Arguments{"-passes=lower-matrix-intrinsics"};
  append_range(Arguments, Flags);
  return optimize(formatv("{0}", M).str(), Arguments);
}

std::string assemble(StringRef Assembly) {
  TemporaryFile Input("spvasm", Assembly), Output("spv", "");
  std::string Tools = SPIRV_PREFIX "/bin/";
  execute({Tools + "spirv-as", "--target-env", "vulkan1.3", Input.Path, "-o",
           Output.Path});
  execute({Tools + "spirv-val", "--target-env", "vulkan1.3", Output.Path});
  return (*MemoryBuffer::getFile(Output.Path))->getBuffer().str();
}

std::string edited(StringRef Text, StringRef From, StringRef To) {
  EXPECT_TRUE(Text.contains(From)) << From.str();
  SmallVector<StringRef> Parts;
  Text.split(Parts, From);
  return join(Parts, To);
}

report::Verification verifyLLVM(const Module &M, const VerifyOptions &Opts) {
  return verify(M, *lowerWithLLVM(M), "f", Opts);
}

report::Verification verifyEdit(StringRef IR, StringRef From, StringRef To,
                                const VerifyOptions &Opts) {
  EXPECT_EQ(IR.count(From), 1U) << From.str();
  auto [Before, After] = IR.split(From);
  return verify(*parse(IR), *lowerWithLLVM(*parse((Before + To + After).str())),
                "f", Opts);
}

testing::AssertionResult isOk(const report::Verification &V) {
  return has(V, Verdict::Ok, "^$");
}

testing::AssertionResult isWrong(const report::Verification &V,
                                 StringRef Reason) {
  return has(V, Verdict::Wrong, Reason);
}

testing::AssertionResult isNotRun(const report::Verification &V,
                                  StringRef Reason) {
  return has(V, Verdict::NotRun, Reason);
}

} // namespace matlens::test
