#include "analyzer/input/Input.h"

#include "analyzer/input/Clang.h"
#include "analyzer/input/Cpu.h"
#include "analyzer/input/Ir.h"
#include "analyzer/input/Pipeline.h"
#include "lowering/graph/Place.h"

#include "llvm/IR/Module.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Target/TargetMachine.h"

#include <unistd.h>

using namespace llvm;

namespace matlens {

/// Stops at the limit, which a pipe or a device cannot announce beforehand.
static Expected<std::string> readUpToLimit(sys::fs::file_t File) {
  std::string Bytes;
  std::array<char, 1 << 16> Chunk;
  while (Bytes.size() <= MaxInputBytes) {
    Expected<size_t> Count = sys::fs::readNativeFile(File, Chunk);
    if (!Count)
      return Count.takeError();
    if (*Count == 0)
      break;
    Bytes.append(Chunk.data(), *Count);
  }
  return Bytes;
}

Expected<std::unique_ptr<MemoryBuffer>> readFile(const std::string &Path) {
  std::string Name = Path == "-" ? "<stdin>" : Path;
  Expected<sys::fs::file_t> File =
      Path == "-" ? dup(STDIN_FILENO) : sys::fs::openNativeFileForRead(Path);
  if (!File)
    return errorAt({Name}, "cannot open it: " + toString(File.takeError()));
  Expected<std::string> Bytes = readUpToLimit(*File);
  close(*File);
  if (!Bytes)
    return errorAt({Name}, "cannot read it: " + toString(Bytes.takeError()));
  if (Bytes->size() > MaxInputBytes)
    return errorAt({Name},
                   formatv("the input is too large; the limit is {0} MiB",
                           MaxInputBytes >> 20));
  if (StringRef(*Bytes).trim().empty())
    return errorAt({Name}, "the input is empty");
  return MemoryBuffer::getMemBufferCopy(*Bytes, Name);
}

bool isSavedReport(const MemoryBuffer &File) {
  // Neither source nor IR can start with a brace.
  return File.getBufferIdentifier().ends_with(".json") ||
         File.getBuffer().ltrim().starts_with('{');
}

/// Or the types of a matrix unit.
static bool hasVectors(const Function &F) {
  auto IsVector = [](const Value *V) {
    return V->getType()->isVectorTy() || V->getType()->isX86_AMXTy() ||
           V->getType()->isTargetExtTy();
  };
  return any_of(instructions(F), [&](const Instruction &I) {
    return IsVector(&I) || any_of(I.operand_values(), IsVector);
  });
}

Expected<Input> loadInput(const MemoryBuffer &File, const InputOptions &Opts,
                          LLVMContext &Context) {
  std::string Path = File.getBufferIdentifier().str();
  bool IsSource = isSourceFile(Path, Opts.ClangFlags);
  Expected<std::unique_ptr<Module>> Code =
      IsSource ? compileSource(Path, Opts, Context) : parseIr(File, Context);
  if (!Code)
    return Code.takeError();
  if ((*Code)->getTargetTriple().empty())
    (*Code)->setTargetTriple(Triple(Opts.DefaultTriple));
  // Clang has applied the triple and the CPU to source already.
  InputOptions ForModule =
      IsSource ? InputOptions{.VectorBits = Opts.VectorBits} : Opts;
  Expected<std::unique_ptr<TargetMachine>> Machine =
      retarget(**Code, ForModule);
  if (!Machine)
    return Machine.takeError();
  if (Opts.OnlyWithVectors && none_of(**Code, hasVectors))
    *Code = std::make_unique<Module>(Path, Context);
  else if (IsSource)
    Pipeline(Machine->get()).simplify(**Code, !Opts.NoLoops);
  return Input{std::move(*Code), std::move(*Machine),
               Opts.Order.value_or(layoutFromFlags(Opts.ClangFlags)),
               IsSource && !asksForDebugInfo(Opts.ClangFlags), IsSource};
}

} // namespace matlens
