#include "analyzer/input/Cpu.h"

#include "lowering/support/Place.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/SubtargetFeature.h"

using namespace llvm;

namespace matlens {
namespace {

struct Processor {
  std::string Name, Features;
};

Processor clangDefault(const Triple &Arch) {
  if (Arch.isX86())
    return {Arch.isArch64Bit() ? "x86-64" : "pentium4"};
  if (Arch.isAArch64())
    return {Arch.isMacOSX() ? "apple-m1" : "generic", "+neon"};
  if (Arch.isRISCV())
    return {Arch.isArch64Bit() ? "generic-rv64" : "generic-rv32",
            "+m,+a,+f,+d,+c"};
  return {};
}

Processor named(const std::string &Cpu) {
  if (Cpu != "native")
    return {Cpu};
  std::vector<std::string> Features;
  for (const auto &[Name, Present] : sys::getHostCPUFeatures())
    Features.push_back((Present ? "+" : "-") + Name.str());
  sort(Features);
  return {sys::getHostCPUName().str(), join(Features, ",")};
}

const llvm::Target *backEndFor(const Triple &Arch) {
  std::string Ignored;
  return TargetRegistry::lookupTarget(Arch, Ignored);
}

void assign(Function &F, const Processor &Cpu) {
  for (StringRef Old : {"target-cpu", "target-features", "tune-cpu"})
    F.removeFnAttr(Old);
  if (!Cpu.Name.empty())
    F.addFnAttr("target-cpu", Cpu.Name);
  if (!Cpu.Features.empty())
    F.addFnAttr("target-features", Cpu.Features);
}

} // namespace

Error checkCpu(const Triple &Arch, const std::string &Cpu,
               const std::string &Path) {
  const llvm::Target *BackEnd = backEndFor(Arch);
  // Clang looks for a config file of the triple's name.
  if (!BackEnd || StringRef(Arch.str()).contains('/'))
    return errorAt({Path}, formatv("unknown target triple '{0}'", Arch.str()));
  if (Cpu == "native" &&
      Arch.getArch() != Triple(sys::getProcessTriple()).getArch())
    return errorAt({Path}, formatv("the CPU 'native' cannot run code for {0}",
                                   Arch.str()));
  std::unique_ptr<MCSubtargetInfo> Known(
      BackEnd->createMCSubtargetInfo(Arch, "", ""));
  if (!Cpu.empty() && Cpu != "native" && !Known->isCPUStringValid(Cpu))
    return errorAt({Path},
                   formatv("unknown CPU '{0}' for {1}; `clang-22 "
                           "--target={1} --print-supported-cpus` lists them",
                           Cpu, Arch.str()));
  return Error::success();
}

Expected<std::unique_ptr<TargetMachine>> retarget(Module &M,
                                                  const InputOptions &Opts) {
  Triple Own = M.getTargetTriple().empty()
                   ? Triple(sys::getDefaultTargetTriple())
                   : M.getTargetTriple();
  Triple Arch =
      Opts.Triple.empty() ? Own : Triple(Triple::normalize(Opts.Triple));
  std::string Path = M.getModuleIdentifier();
  if (Error Unknown = checkCpu(Arch, Opts.Cpu, Path))
    return Unknown;

  bool Foreign = Arch.getArch() != Own.getArch();
  Processor Cpu = Opts.Cpu.empty() ? clangDefault(Arch) : named(Opts.Cpu);
  for (Function &F : M) {
    if (F.isDeclaration())
      continue;
    StringRef OwnCpu = F.getFnAttribute("target-cpu").getValueAsString();
    if (Foreign || !Opts.Cpu.empty() ||
        (OwnCpu.empty() && !F.hasFnAttribute("target-features")))
      assign(F, Cpu);
    else if (OwnCpu.empty())
      F.addFnAttr("target-cpu", Cpu.Name);
    else if (Error Unknown = checkCpu(Arch, OwnCpu.str(), Path))
      return Unknown;
    if (Opts.VectorBits && Arch.isX86())
      F.addFnAttr("prefer-vector-width", utostr(Opts.VectorBits));
  }

  M.setTargetTriple(Arch);
  if (Foreign && M.getModuleFlag("target-abi"))
    M.setModuleFlag(Module::Error, "target-abi",
                    MDString::get(M.getContext(), ""));
  Expected<std::unique_ptr<TargetMachine>> Machine = machineFor(M, Opts.Cpu);
  if (Machine && (Foreign || M.getDataLayoutStr().empty()))
    M.setDataLayout((*Machine)->createDataLayout());
  return Machine;
}

Expected<std::unique_ptr<TargetMachine>> machineFor(const Module &M,
                                                    const std::string &Cpu) {
  const Triple &Arch = M.getTargetTriple();
  if (Error Unknown = checkCpu(Arch, Cpu, M.getModuleIdentifier()))
    return Unknown;
  TargetOptions Options;
  Options.UseInitArray = true;
  if (auto *Abi = dyn_cast_or_null<MDString>(M.getModuleFlag("target-abi")))
    Options.MCOptions.ABIName = Abi->getString();
  Processor Default = Cpu.empty() ? clangDefault(Arch) : named(Cpu);
  return std::unique_ptr<TargetMachine>(backEndFor(Arch)->createTargetMachine(
      Arch, Default.Name, Default.Features, Options, Reloc::PIC_));
}

} // namespace matlens
