// For each kind of target, the candidate that goes on trial.

#include "analyzer/run/Verify.h"

#include "analyzer/run/Arguments.h"
#include "analyzer/run/Trial.h"
#include "analyzer/run/amx/Amx.h"
#include "analyzer/run/subgroup/Subgroup.h"
#include "analyzer/run/vulkan/Session.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;
using namespace matlens::run;
using matlens::report::Verification;

namespace matlens {
namespace {

Expected<Candidate> orNotCompiled(Expected<Candidate> Prepared) {
  if (Prepared)
    return Prepared;
  return createStringError("the lowered code could not be compiled: " +
                           toString(Prepared.takeError()));
}

Error addRun(Candidate &C, Module &Program, Memory &Mem,
             CodeGenOptLevel Level) {
  Expected<EntryPoint> Entry = compileForHost(Program, EntryName, Level);
  if (!Entry)
    return Entry.takeError();
  C.Runs.emplace_back([&Mem, Code = *Entry]() -> Error {
    if (Error E = Mem.install())
      return E;
    Code();
    return Error::success();
  });
  return Error::success();
}

/// Where the CPU has AMX, each case runs twice: the emulator checks shapes and
/// accesses, and then the unit runs optimized code that no check disturbs.
Expected<Candidate> prepareForCpu(Expected<std::unique_ptr<Module>> Harnessed,
                                  TileStore &Tiles, Watcher &W) {
  if (!Harnessed)
    return Harnessed.takeError();
  Module &Program = **Harnessed;
  bool HasTiles = usesAmx(Program);
  std::unique_ptr<Module> Native =
      HasTiles && enableAmxFor(Program) ? CloneModule(Program) : nullptr;
  Candidate C{HasTiles && !Native ? "emulator" : "native"};
  watchAccesses(Program, W);
  if (Error E = emulateAmx(Program, Tiles, W))
    return E;
  if (Error E = addRun(C, Program, W.Mem, CodeGenOptLevel::None))
    return E;
  if (Native)
    if (Error E = addRun(C, *Native, W.Mem, CodeGenOptLevel::Default))
      return E;
  return C;
}

Expected<Candidate> prepareForSubgroup(const Module &Kernel, const Launch &How,
                                       const Harness &H, Watcher &W) {
  Expected<std::unique_ptr<Subgroup>> Compiled =
      Subgroup::compile(Kernel, How, W);
  if (!Compiled)
    return Compiled.takeError();
  Candidate C{"emulator"};
  C.Runs.emplace_back([&, Lanes = std::move(*Compiled)]() -> Error {
    Expected<std::vector<ArgumentWord>> Words = bindArguments(How, H, W.Mem);
    if (!Words)
      return Words.takeError();
    if (Error E = W.Mem.install())
      return E;
    Lanes->run(
        map_to_vector(*Words, [](ArgumentWord Word) { return Word.Bits; }));
    return Error::success();
  });
  return C;
}

} // namespace

Verification verify(const Module &Original, const Module &Lowered,
                    StringRef Symbol, const VerifyOptions &Opts) {
  TileStore Tiles;
  return runTrial(Original, Symbol, Opts, Arithmetic::Ieee,
                  [&](const Harness &H, Watcher &W) {
                    return orNotCompiled(prepareForCpu(
                        harnessLowered(Lowered, Symbol, Opts, H), Tiles, W));
                  });
}

Verification verifyKernel(const Module &Original, StringRef Symbol,
                          const Module &Kernel, const Launch &How,
                          const VerifyOptions &Opts) {
  return runTrial(Original, Symbol, Opts, Arithmetic::Ieee,
                  [&](const Harness &H, Watcher &W) {
                    return orNotCompiled(prepareForSubgroup(Kernel, How, H, W));
                  });
}

Verification verifyOnVulkan(const Module &Original, StringRef Symbol,
                            StringRef SpirvBinary, const Launch &How,
                            const VerifyOptions &Opts) {
  return runTrial(Original, Symbol, Opts, Arithmetic::Vulkan,
                  [&](const Harness &H, Watcher &W) {
                    return prepareForVulkan(SpirvBinary, How, Opts, H, W);
                  });
}

} // namespace matlens
