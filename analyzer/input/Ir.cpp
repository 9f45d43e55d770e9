#include "analyzer/input/Ir.h"

#include "lowering/raise/intrinsics/Validate.h"
#include "lowering/support/Place.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/AsmParser/LLParser.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/SourceMgr.h"

using namespace llvm;

namespace matlens {
namespace {

void markLines(Module &M, const AsmParserContext &Lines) {
  for (Function &F : M) {
    if (F.isDeclaration() || F.getSubprogram())
      continue;
    FileLoc Last = Lines.getFunctionLocation(&F).value_or(FileLocRange()).Start;
    markPlace(F, Last.Line + 1);
    for (Instruction &I : instructions(F)) {
      // A call that the parser upgraded is a new instruction with no line. It
      // most likely follows the one before it.
      std::optional<FileLocRange> Own = Lines.getInstructionLocation(&I);
      Last = Own && !(Own->Start < Last) ? Own->Start
                                         : FileLoc(Last.Line + 1, Last.Col);
      markPlace(I, Last.Line + 1, Last.Col + 1);
    }
  }
}

Expected<std::unique_ptr<Module>>
parseText(StringRef Text, const std::string &Name, LLVMContext &Context) {
  if (hasUTF16ByteOrderMark({Text.data(), Text.size()}))
    return errorAt({Name}, "the file is UTF-16; save it as UTF-8");
  Text.consume_front("\xEF\xBB\xBF");
  SourceMgr Sources;
  Sources.AddNewSourceBuffer(MemoryBuffer::getMemBuffer(Text, Name), SMLoc());
  auto M = std::make_unique<Module>(Name, Context);
  SMDiagnostic Problem;
  AsmParserContext Lines;
  // Upgrading debug info would verify the module, and abort if that fails.
  if (LLParser(Text, Sources, Problem, M.get(), nullptr, Context, nullptr,
               &Lines)
          .Run(/*UpgradeDebugInfo=*/false))
    return errorAt({Name, unsigned(std::max(Problem.getLineNo(), 0)),
                    unsigned(Problem.getColumnNo() + 1)},
                   Problem.getMessage() +
                       (Problem.getLoc().getPointer() == Text.end()
                            ? " at the end of the input; is it truncated?"
                            : ""));
  markLines(*M, Lines);
  return M;
}

Expected<std::unique_ptr<Module>> parseBitcode(MemoryBufferRef File,
                                               LLVMContext &Context) {
  Place Where{File.getBufferIdentifier().str()};
  std::string Producer =
      expectedToOptional(getBitcodeProducerString(File)).value_or("");
  StringRef Version = Producer;
  unsigned Major = 0;
  if (Version.consume_front("LLVM") && !Version.consumeInteger(10, Major) &&
      Major > LLVM_VERSION_MAJOR)
    return errorAt(Where,
                   formatv("the bitcode is from LLVM {0}, newer than the "
                           "LLVM {1} that matlens reads",
                           Major, LLVM_VERSION_MAJOR));
  Expected<std::unique_ptr<Module>> M = parseBitcodeFile(File, Context);
  if (!M)
    return errorAt(Where, "the bitcode is truncated, damaged or too new: " +
                              toString(M.takeError()));
  return M;
}

Error check(Module &M) {
  for (const Function &F : M)
    if (Error Invalid = validateMatrixCode(F))
      return Invalid;

  if (getDebugMetadataVersionFromModule(M) != DEBUG_METADATA_VERSION)
    StripDebugInfo(M);
  std::string Complaint;
  raw_string_ostream OS(Complaint);
  bool BrokenDebugInfo = false;
  if (verifyModule(M, &OS, &BrokenDebugInfo)) {
    auto Broken = find_if(M, [](const Function &F) {
      return !F.isDeclaration() && verifyFunction(F);
    });
    return errorAt(Broken != M.end() ? placeOf(*Broken)
                                     : Place{M.getName().str()},
                   "invalid IR: " + StringRef(Complaint).rtrim());
  }
  if (BrokenDebugInfo)
    StripDebugInfo(M);
  return Error::success();
}

} // namespace

Expected<std::unique_ptr<Module>> parseIr(const MemoryBuffer &File,
                                          LLVMContext &Context) {
  auto Bytes = arrayRefFromStringRef(File.getBuffer());
  Expected<std::unique_ptr<Module>> M =
      Bytes.size() >= 4 && isBitcode(Bytes.begin(), Bytes.end())
          ? parseBitcode(File, Context)
          : parseText(File.getBuffer(), File.getBufferIdentifier().str(),
                      Context);
  if (!M)
    return M;
  if (Error Invalid = check(**M))
    return Invalid;
  return M;
}

void removePlaceMarks(Module &M) {
  unsigned Kind = M.getMDKindID(PlaceMark);
  for (Function &F : M) {
    F.eraseMetadata(Kind);
    for (Instruction &I : instructions(F))
      I.setMetadata(Kind, nullptr);
  }
}

} // namespace matlens
