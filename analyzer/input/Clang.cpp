#include "analyzer/input/Clang.h"

#include "analyzer/input/Cpu.h"
#include "analyzer/input/Ir.h"
#include "analyzer/process/Child.h"
#include "lowering/graph/Place.h"

#include "llvm/IR/Module.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/TargetParser/Host.h"

using namespace llvm;

namespace matlens {
namespace {

/// Clang knows these by their extension, but would precompile a header.
constexpr std::array SourceExtensions = {".c",   ".i",   ".cc", ".cp", ".cpp",
                                         ".cxx", ".c++", ".C",  ".ii"};
constexpr std::array HeaderExtensions = {".h", ".hh", ".hpp", ".hxx"};

/// What follows \p Prefix in the last flag that starts with it.
std::optional<StringRef> lastFlag(ArrayRef<std::string> Flags,
                                  StringRef Prefix) {
  for (StringRef Flag : reverse(Flags))
    if (Flag.consume_front(Prefix))
      return Flag;
  return std::nullopt;
}

Expected<std::vector<std::string>> argumentsFor(const std::string &Path,
                                                const InputOptions &Opts) {
  std::vector<std::string> Arguments{"-fenable-matrix", "-g",
                                     "-fstandalone-debug",
                                     "-fno-discard-value-names"};
  StringRef Extension = sys::path::extension(Path);
  if (is_contained(HeaderExtensions, Extension))
    Arguments.emplace_back(Extension == ".h" ? "-xc" : "-xc++");
  if (!Opts.DefaultTriple.empty())
    Arguments.push_back("--target=" + Opts.DefaultTriple);
  for (const std::string &Flag : Opts.ClangFlags)
    if (Arguments.back() == "-target")
      Arguments.back() = "--target=" + Flag;
    else
      Arguments.push_back(Flag);

  if (!Opts.Triple.empty())
    Arguments.push_back("--target=" + Opts.Triple);
  StringRef TripleName = lastFlag(Arguments, "--target=").value_or("");
  Triple Arch(Triple::normalize(
      TripleName.empty() ? sys::getDefaultTargetTriple() : TripleName));
  if (Error Unknown = checkCpu(Arch, Opts.Cpu, Path))
    return Unknown;
  if (!Opts.Cpu.empty())
    Arguments.push_back((Arch.isX86() ? "-march=" : "-mcpu=") + Opts.Cpu);
  // The layout decides what `m[r][c]` means, so clang has to know it too.
  if (Opts.Order)
    Arguments.push_back("-fmatrix-memory-layout=" +
                        std::string(nameOf(*Opts.Order)));
  append_values(Arguments, "-O2", "-Xclang", "-disable-llvm-passes",
                "-emit-llvm", "-c");
  Arguments.push_back(Path.starts_with('-') ? "./" + Path : Path);
  return Arguments;
}

} // namespace

StringRef clangPath() {
  const char *Chosen = std::getenv("MATLENS_CLANG");
  return Chosen ? Chosen : MATLENS_CLANG;
}

bool isSourceFile(StringRef Path, ArrayRef<std::string> ClangFlags) {
  StringRef Extension = sys::path::extension(Path);
  if (Path == "<stdin>" || Extension == ".ll" || Extension == ".bc")
    return false;
  return is_contained(SourceExtensions, Extension) ||
         is_contained(HeaderExtensions, Extension) ||
         lastFlag(ClangFlags, "-x");
}

Layout layoutFromFlags(ArrayRef<std::string> ClangFlags) {
  return lastFlag(ClangFlags, "-fmatrix-memory-layout=") == "row-major"
             ? Layout::RowMajor
             : Layout::ColumnMajor;
}

bool asksForDebugInfo(ArrayRef<std::string> ClangFlags) {
  return lastFlag(ClangFlags, "-g").value_or("0") != "0";
}

Expected<std::unique_ptr<Module>> compileSource(const std::string &Path,
                                                const InputOptions &Opts,
                                                LLVMContext &Context) {
  Expected<std::vector<std::string>> Arguments = argumentsFor(Path, Opts);
  if (!Arguments)
    return Arguments.takeError();
  Arguments->insert(Arguments->begin(), clangPath().str());
  append_values(*Arguments, "-fno-crash-diagnostics", "-o", "-");
  ChildOutcome Run = runProgram(*Arguments);
  if (Run.How == ChildOutcome::NotStarted)
    return errorAt({Path}, "cannot run " + clangPath() + ": " + Run.Cause +
                               "; MATLENS_CLANG can give the path of clang 22");
  if (Run.How != ChildOutcome::Finished)
    return errorAt({Path}, Run.How == ChildOutcome::Failed
                               ? "clang could not compile it"
                               : "clang crashed: " + Run.Cause);
  if (Run.Output.empty())
    return errorAt({Path}, "clang wrote no IR; check the flags after `--`");
  return parseIr(*MemoryBuffer::getMemBuffer(Run.Output, Path), Context);
}

} // namespace matlens
