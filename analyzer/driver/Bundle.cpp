#include "analyzer/driver/Bundle.h"

#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Bitcode/BitcodeWriter.h"

using namespace llvm;

namespace matlens {

// A part is its name, a colon, its size, a colon and its content.

void addPart(std::string &Bytes, StringRef Name, StringRef Content) {
  raw_string_ostream(Bytes) << Name << ':' << Content.size() << ':' << Content;
}

Bundle readBundle(StringRef Bytes) {
  Bundle Parts;
  while (!Bytes.empty()) {
    auto [Name, Rest] = Bytes.split(':');
    size_t Size = 0;
    Rest.consumeInteger(10, Size);
    Parts[Name] = Rest.substr(1, Size);
    Bytes = Rest.substr(1 + Size);
  }
  return Parts;
}

std::string bitcodeOf(const Module &M) {
  std::string Bytes;
  raw_string_ostream OS(Bytes);
  // What the engine emits may depend on the order of a value's uses.
  WriteBitcodeToFile(M, OS, /*ShouldPreserveUseListOrder=*/true);
  return Bytes;
}

std::unique_ptr<Module> openBitcode(StringRef Bitcode, StringRef Path,
                                    LLVMContext &Context) {
  return expectedToOptional(getLazyBitcodeModule({Bitcode, Path}, Context))
      .value_or(nullptr);
}

const Function *findDefinition(const Module &M, StringRef Symbol) {
  const GlobalValue *Named = M.getNamedValue(Symbol);
  auto *Found =
      dyn_cast_or_null<Function>(Named ? Named->getAliaseeObject() : nullptr);
  return Found && !Found->isDeclaration() ? Found : nullptr;
}

} // namespace matlens
