#include "analyzer/verify/Jit.h"

#include "analyzer/verify/DotProducts.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/ExecutionEngine/Orc/AbsoluteSymbols.h"
#include "llvm/ExecutionEngine/Orc/CompileUtils.h"
#include "llvm/ExecutionEngine/Orc/LLJIT.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/TargetParser/Host.h"

#include <cmath>
#include <cstring>

using namespace llvm;

namespace matlens::run {
namespace {

constexpr StringLiteral KeepsCpus = "matlens.keeps.cpus";
/// The instructions that these add for rounding to bfloat flush denormals.
constexpr std::array<StringRef, 2> FlushingFeatures = {"-avx512bf16",
                                                       "-avxneconvert"};

// The back end converts 16-bit floats through routines that older runtime
// libraries lack. Such a value travels in the low bits of a float register.

float inRegister(uint32_t Bits) { return bit_cast<float>(Bits); }

float floatToBFloat(float Value) {
  uint32_t Bits = bit_cast<uint32_t>(Value);
  if (std::isnan(Value))
    return inRegister(Bits >> 16 | 0x40);
  // To nearest, and a tie carries only into an odd result.
  return inRegister((Bits + 0x7FFF + (Bits >> 16 & 1)) >> 16);
}

template <typename From, APFloat::Semantics Source, APFloat::Semantics Result>
float narrow(From Value) {
  const fltSemantics &Wide = APFloat::EnumToSemantics(Source);
  uint64_t Words[2] = {0, 0};
  std::memcpy(Words, &Value, sizeof(Value));
  APFloat F(Wide, APInt(APFloat::getSizeInBits(Wide), Words));
  bool Inexact = false;
  F.convert(APFloat::EnumToSemantics(Result), APFloat::rmNearestTiesToEven,
            &Inexact);
  return inRegister(F.bitcastToAPInt().getZExtValue());
}

float halfToFloat(float Register) {
  APInt Bits(16, bit_cast<uint32_t>(Register) & 0xFFFF);
  return APFloat(APFloat::IEEEhalf(), Bits).convertToFloat();
}

orc::SymbolMap conversionRoutines(orc::LLJIT &Jit) {
  orc::SymbolMap Routines;
  auto Define = [&](StringRef Name, auto *Routine) {
    Routines[Jit.mangleAndIntern(Name)] = orc::ExecutorSymbolDef::fromPtr(
        Routine, JITSymbolFlags::Exported | JITSymbolFlags::Callable);
  };
  using enum APFloat::Semantics;
  Define("__extendhfsf2", halfToFloat);
  Define("__truncsfhf2", narrow<float, S_IEEEsingle, S_IEEEhalf>);
  Define("__truncdfhf2", narrow<double, S_IEEEdouble, S_IEEEhalf>);
  Define("__truncsfbf2", floatToBFloat);
  Define("__truncdfbf2", narrow<double, S_IEEEdouble, S_BFloat>);
#ifdef __x86_64__
  Define("__truncxfbf2", narrow<long double, S_x87DoubleExtended, S_BFloat>);
  Define("__trunctfbf2", narrow<__float128, S_IEEEquad, S_BFloat>);
#else
  Define("__trunctfbf2", narrow<long double, S_IEEEquad, S_BFloat>);
#endif
  return Routines;
}

struct Host {
  std::unique_ptr<TargetMachine> Machine;
  std::unique_ptr<orc::LLJIT> Jit;
  unsigned Modules = 0;
};

Expected<std::unique_ptr<Host>> startHost() {
  InitializeNativeTarget();
  InitializeNativeTargetAsmPrinter();
  auto Builder = orc::JITTargetMachineBuilder::detectHost();
  if (!Builder)
    return Builder.takeError();
  if (Builder->getTargetTriple().isX86())
    Builder->addFeatures(std::vector<std::string>(FlushingFeatures.begin(),
                                                  FlushingFeatures.end()));
  // Only code that has tile intrinsics gets tile instructions.
  if (Builder->getTargetTriple().isX86_64())
    Builder->addFeatures({"+amx-tile", "+amx-int8", "+amx-bf16", "+amx-fp16"});
  Builder->setRelocationModel(Reloc::PIC_);
  Builder->setCodeModel(CodeModel::Small);
  auto Machine = Builder->createTargetMachine();
  if (!Machine)
    return Machine.takeError();
  auto Jit = orc::LLJITBuilder()
                 .setJITTargetMachineBuilder(*Builder)
                 .setPlatformSetUp(orc::setUpInactivePlatform)
                 .create();
  if (!Jit)
    return Jit.takeError();
  if (Error E = (*Jit)->getProcessSymbolsJITDylib()->define(
          orc::absoluteSymbols(conversionRoutines(**Jit))))
    return E;
  return std::make_unique<Host>(Host{std::move(*Machine), std::move(*Jit)});
}

/// A wide vector is aligned to its size, but the loader goes only up to a page.
/// Only in a named section does a global keep an alignment below its type's.
void limitAlignments(Module &M) {
  Align Page(sys::Process::getPageSizeEstimate());
  for (GlobalVariable &G : M.globals())
    if (G.hasInitializer() && M.getDataLayout().getPreferredAlign(&G) > Page) {
      G.setAlignment(Page);
      G.setSection(G.isConstant() ? ".rodata.wide" : ".data.wide");
    }
}

Expected<Host &> host() {
  static Host *Started = nullptr;
  if (!Started) {
    Expected<std::unique_ptr<Host>> New = startHost();
    if (!New)
      return New.takeError();
    Started = New->release();
  }
  return *Started;
}

} // namespace

Error retargetToHost(Module &M) {
  Expected<Host &> H = host();
  if (!H)
    return H.takeError();
  const Triple &Own = H->Machine->getTargetTriple();
  const Triple &Wanted = M.getTargetTriple();
  if (!Wanted.empty() && (Wanted.getArch() != Own.getArch() ||
                          M.getDataLayout().getPointerSize() != 8))
    return createStringError("code for " + Wanted.str() +
                             " cannot run on this " + Own.getArchName() +
                             " machine");
  M.setTargetTriple(Own);
  M.setDataLayout(H->Machine->createDataLayout());
  if (!M.getNamedMetadata(KeepsCpus))
    for (Function &F : M)
      for (StringRef Name : CpuAttributes)
        F.removeFnAttr(Name);
  return Error::success();
}

void keepCpusIfRunnable(Module &M) {
  Expected<Host &> H = host();
  if (errorToBool(H.takeError()) || !M.getTargetTriple().isX86_64() ||
      !H->Machine->getTargetTriple().isX86_64())
    return;
  StringMap<bool> OfHost = sys::getHostCPUFeatures();
  for (const Function &F : M) {
    const TargetSubtargetInfo *Cpu = H->Machine->getSubtargetImpl(F);
    // Tile instructions have a trap to perform them.
    for (const auto &[Name, IsPresent] : OfHost)
      if (!IsPresent && !Name.starts_with("amx") &&
          Cpu->checkFeatures(("+" + Name).str()))
        return;
  }
  M.getOrInsertNamedMetadata(KeepsCpus);
  for (Function &F : M)
    if (StringRef Own = F.getFnAttribute("target-features").getValueAsString();
        !Own.empty())
      F.addFnAttr("target-features",
                  (Own + "," + join(FlushingFeatures, ",")).str());
}

Expected<EntryPoint> compileForHost(Module &M, StringRef Symbol,
                                    CodeGenOptLevel Level) {
  if (Error E = retargetToHost(M))
    return E;
  limitAlignments(M);
  emulateMissingDotProducts(M);
  Host &H = cantFail(host());
  H.Machine->setOptLevel(Level);
  H.Machine->setFastISel(Level == CodeGenOptLevel::None);
  auto Object = orc::SimpleCompiler(*H.Machine)(M);
  if (!Object)
    return Object.takeError();
  return loadObject((*Object)->getBuffer(), Symbol);
}

Expected<EntryPoint> loadObject(StringRef Object, StringRef Symbol) {
  Expected<Host &> Started = host();
  if (!Started)
    return Started.takeError();
  Host &H = *Started;
  auto Library = H.Jit->createJITDylib(std::to_string(H.Modules++));
  if (!Library)
    return Library.takeError();
  // The session hears the cause; a failed lookup only says that it failed.
  static std::string Cause;
  Cause.clear();
  H.Jit->getExecutionSession().setErrorReporter(
      [](Error E) { Cause = toString(std::move(E)); });
  if (Error E = H.Jit->addObjectFile(*Library,
                                     MemoryBuffer::getMemBufferCopy(Object)))
    return E;
  Expected<orc::ExecutorAddr> Address = H.Jit->lookup(*Library, Symbol);
  if (Address)
    return EntryPoint{Address->toPtr<void()>()};
  std::string Failure = toString(Address.takeError());
  return createStringError(Cause.empty() ? Failure : Cause);
}

Value *hostAddress(IRBuilderBase &B, const void *Object) {
  return B.CreateIntToPtr(B.getInt64(reinterpret_cast<uint64_t>(Object)),
                          B.getPtrTy());
}

Value *callHost(IRBuilderBase &B, Type *Result, void *Callee,
                ArrayRef<Value *> Arguments) {
  SmallVector<Type *> Types;
  for (Value *Argument : Arguments)
    Types.push_back(Argument->getType());
  return B.CreateCall(FunctionType::get(Result, Types, /*isVarArg=*/false),
                      hostAddress(B, Callee), Arguments);
}

} // namespace matlens::run
