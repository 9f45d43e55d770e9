#include "analyzer/driver/Compile.h"

#include "analyzer/count/Count.h"
#include "analyzer/driver/Isolate.h"
#include "analyzer/driver/Stock.h"
#include "analyzer/input/Ir.h"
#include "analyzer/input/Pipeline.h"
#include "lowering/graph/Place.h"

#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace matlens {
namespace {

Error lowerModule(Input &In, Pipeline &Passes, const Request &Asked) {
  Options Engine = Asked.engineFor(Asked.Targets[0], In.Order);
  for (Function &F : *In.Code) {
    if (F.isDeclaration())
      continue;
    if (Asked.Targets[0] != StockTarget) {
      // Counting too gives the code the very tags that a report goes by.
      if (Error Failed =
              lowerAndCount(F, Passes.analyses(), Engine, {}).takeError())
        return Failed;
    } else if (Error Failed = runStockPass(F, Passes.analyses(), Engine)) {
      return errorAt(placeOf(F), toString(std::move(Failed)));
    }
  }
  removePlaceMarks(*In.Code);
  for (Function &F : make_early_inc_range(*In.Code))
    if (F.isIntrinsic() && F.use_empty())
      F.eraseFromParent();
  if (verifyModule(*In.Code, &errs()))
    return errorAt({In.Code->getName().str()},
                   "internal error: the lowered IR is invalid");
  return Error::success();
}

Expected<std::string> compileCode(const MemoryBuffer &File,
                                  const Request &Asked, CodeKind Kind) {
  LLVMContext Context;
  Expected<Input> In = loadInput(File, Asked.Input, Context);
  if (!In)
    return In.takeError();
  Pipeline Passes(In->Machine.get());
  if (Error Failed = lowerModule(*In, Passes, Asked))
    return Failed;

  SmallString<0> Bytes;
  raw_svector_ostream OS(Bytes);
  if (Kind == CodeKind::Ir) {
    In->Code->print(OS, nullptr);
  } else if (Kind == CodeKind::Bitcode) {
    WriteBitcodeToFile(*In->Code, OS);
  } else {
    if (In->BorrowedDebugInfo)
      StripDebugInfo(*In->Code);
    if (Error Failed = Passes.compile(*In->Code,
                                      Kind == CodeKind::Object
                                          ? CodeGenFileType::ObjectFile
                                          : CodeGenFileType::AssemblyFile,
                                      OS))
      return Failed;
  }
  return std::string(Bytes);
}

} // namespace

Expected<std::string> compile(const std::string &Path, const Request &Asked,
                              CodeKind Kind) {
  Expected<std::unique_ptr<MemoryBuffer>> File = readFile(Path);
  if (!File)
    return File.takeError();
  std::string Name = (*File)->getBufferIdentifier().str();
  if (isSavedReport(**File))
    return errorAt({Name}, "a saved report has no code to lower");
  bool IsStock = Asked.Targets[0] == StockTarget;
  return isolate(
      Name + (IsStock ? ": error: LLVM's pass failed"
                      : ": error: cannot lower it"),
      [&] { return compileCode(**File, Asked, Kind); },
      IsStock ? Asked.StockLimits : ChildLimits{});
}

} // namespace matlens
