// The assembly printer turns each machine instruction into MCInsts and hands
// those to the encoder. We listen at both ends: a handler of the printer says
// which block is under way, and a wrapper of the encoder takes a copy.

#include "analyzer/speed/estimates/MachineCode.h"

#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/CodeGen/AsmPrinter.h"
#include "llvm/CodeGen/AsmPrinterHandler.h"
#include "llvm/CodeGen/MachineFrameInfo.h"
#include "llvm/CodeGen/MachineModuleInfo.h"
#include "llvm/CodeGen/TargetPassConfig.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Mangler.h"
#include "llvm/MC/MCAsmBackend.h"
#include "llvm/MC/MCCodeEmitter.h"
#include "llvm/MC/MCObjectWriter.h"
#include "llvm/MC/MCStreamer.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Object/SymbolSize.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace matlens {
namespace {

/// Saving the caller's registers is no spill.
bool isSpill(const MachineInstr &I) {
  const TargetInstrInfo *Info = I.getMF()->getSubtarget().getInstrInfo();
  return !I.getFlag(MachineInstr::FrameSetup) &&
         !I.getFlag(MachineInstr::FrameDestroy) &&
         (I.getSpillSize(Info) || I.getFoldedSpillSize(Info) ||
          I.getRestoreSize(Info) || I.getFoldedRestoreSize(Info));
}

bool isLibraryCall(const MachineInstr &I) {
  return I.isCall() && any_of(I.operands(), [](const MachineOperand &Operand) {
           return Operand.isSymbol() || Operand.isMCSymbol() ||
                  (Operand.isGlobal() && Operand.getGlobal()->isDeclaration());
         });
}

/// A leaf function may keep data below the stack pointer, outside its frame.
uint64_t stackBytes(const MachineFrameInfo &Frame) {
  uint64_t Bytes = Frame.getStackSize();
  for (int Slot : seq(Frame.getObjectIndexEnd()))
    if (!Frame.isDeadObjectIndex(Slot))
      Bytes = std::max<int64_t>(Bytes, -Frame.getObjectOffset(Slot));
  return Bytes;
}

class Listener : public AsmPrinterHandler {
public:
  explicit Listener(MachineCode &All) : All(All) {}

  /// Null between the instructions of a function.
  MachineBlock *Current = nullptr;

private:
  void beginFunction(const MachineFunction *MF) override {
    MachineBody &Out = All.Bodies[&MF->getFunction()];
    Out.StackBytes = stackBytes(MF->getFrameInfo());
    Out.Entry = MF->front().getNumber();
    Out.Blocks.resize(MF->getNumBlockIDs());
    for (const MachineBasicBlock &From : *MF) {
      MachineBlock &Block = Out.Blocks[From.getNumber()];
      Block.Source = From.getBasicBlock();
      Block.Spills = count_if(From, isSpill);
      Block.LibraryCalls = count_if(From, isLibraryCall);
      for (const MachineBasicBlock *To : From.successors()) {
        Block.Successors.push_back(To->getNumber());
        Out.Blocks[To->getNumber()].Predecessors.push_back(From.getNumber());
      }
    }
  }

  void beginInstruction(const MachineInstr *I) override {
    Current = &All.Bodies.back().second.Blocks[I->getParent()->getNumber()];
  }

  void endInstruction() override { Current = nullptr; }
  void endFunction(const MachineFunction *) override {}
  void endModule() override {}

  MachineCode &All;
};

class RecordingEncoder : public MCCodeEmitter {
public:
  RecordingEncoder(MCCodeEmitter *Real, const Listener &Where)
      : Real(Real), Where(Where) {}

  void encodeInstruction(const MCInst &I, SmallVectorImpl<char> &Bytes,
                         SmallVectorImpl<MCFixup> &Fixups,
                         const MCSubtargetInfo &Cpu) const override {
    Real->encodeInstruction(I, Bytes, Fixups, Cpu);
    if (!Where.Current)
      return;
    // Expressions end with the back end, and no model looks into them.
    for (MCOperand &Operand : Where.Current->Instructions.emplace_back(I))
      if (Operand.isExpr())
        Operand = MCOperand::createImm(1);
  }

private:
  std::unique_ptr<MCCodeEmitter> Real;
  const Listener &Where;
};

/// What TargetMachine::addPassesToEmitFile does, but for the encoder.
Error emitObject(Module &M, TargetMachine &Machine, MachineCode &Out) {
  SmallString<0> Bytes;
  raw_svector_ostream OS(Bytes);
  legacy::PassManager Passes;
  auto *Info = new MachineModuleInfoWrapperPass(&Machine);
  TargetPassConfig *Config = Machine.createPassConfig(Passes);
  Passes.add(new TargetLibraryInfoWrapperPass(Machine.getTargetTriple()));
  Passes.add(Config);
  Passes.add(Info);
  Config->setDisableVerify(true);
  Config->addISelPasses();
  Config->addMachinePasses();
  Config->setInitialized();

  const llvm::Target &BackEnd = Machine.getTarget();
  const MCSubtargetInfo &Cpu = *Machine.getMCSubtargetInfo();
  MCContext &Context = Info->getMMI().getContext();
  auto Where = std::make_unique<Listener>(Out);
  std::unique_ptr<MCAsmBackend> Assembler(BackEnd.createMCAsmBackend(
      Cpu, *Machine.getMCRegisterInfo(), Machine.Options.MCOptions));
  if (!Assembler)
    return createStringError("LLVM writes no object files for this triple");
  std::unique_ptr<MCObjectWriter> Writer = Assembler->createObjectWriter(OS);
  std::unique_ptr<MCStreamer> Streamer(BackEnd.createMCObjectStreamer(
      Machine.getTargetTriple(), Context, std::move(Assembler),
      std::move(Writer),
      std::make_unique<RecordingEncoder>(
          BackEnd.createMCCodeEmitter(*Machine.getMCInstrInfo(), Context),
          *Where),
      Cpu));
  AsmPrinter *Printer = BackEnd.createAsmPrinter(Machine, std::move(Streamer));
  Printer->addAsmPrinterHandler(std::move(Where));
  Passes.add(Printer);
  Passes.run(M);
  Out.Object = Bytes.str();
  return Error::success();
}

} // namespace

Expected<uint64_t> MachineCode::sizeOf(const Function &F) const {
  SmallString<64> Name;
  Mangler().getNameWithPrefix(Name, &F, /*CannotUsePrivateLabel=*/false);
  auto File = object::ObjectFile::createObjectFile({Object, "object"});
  if (!File)
    return File.takeError();
  for (auto [Symbol, Size] : object::computeSymbolSizes(**File))
    if (expectedToOptional(Symbol.getName()) == Name.str())
      return Size;
  return createStringError("the object file lacks the function's symbol");
}

Expected<MachineCode> generateCode(Module &M, TargetMachine &Machine) {
  MachineCode Out;
  if (Error Failed = emitObject(M, Machine, Out))
    return Failed;
  return Out;
}

} // namespace matlens
