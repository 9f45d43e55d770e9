#include "lowering/support/Demangle.h"

#include "llvm/Demangle/Demangle.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace matlens {

/// Clang mangles a matrix as a vendor's type with three arguments. A class of
/// that spelling takes its place; either counts as one substitution.
static std::string withPlainMatrixTypes(StringRef Symbol) {
  static const Regex Matrix("u11matrix_typeI(L[a-z]([0-9]+)E|X[^E]+E)"
                            "(L[a-z]([0-9]+)E|X[^E]+E)([^E]+)E");
  std::string Out;
  SmallVector<StringRef, 6> Parts;
  while (Symbol.contains("u11matrix_type") && Matrix.match(Symbol, &Parts)) {
    std::string Taking = demangle(("_Z1f" + Parts[5]).str());
    StringRef Element = Taking;
    bool IsBuiltIn = Element.consume_front("f(") && Element.consume_back(")");
    std::string Spelled = formatv(
        "matrix_type<{0}, {1}, {2}>", IsBuiltIn ? Element : "T",
        Parts[2].empty() ? "R" : Parts[2], Parts[4].empty() ? "C" : Parts[4]);
    Out += Symbol.take_front(Parts[0].begin() - Symbol.begin());
    Out += std::to_string(Spelled.size()) + Spelled;
    Symbol = Symbol.drop_front(Parts[0].end() - Symbol.begin());
  }
  return Out + Symbol.str();
}

std::string demangled(StringRef Symbol) {
  std::string Plain = withPlainMatrixTypes(Symbol), Name = demangle(Plain);
  return Name == Plain ? Symbol.str() : Name;
}

std::string shortName(StringRef Symbol) {
  std::string Mangled = withPlainMatrixTypes(Symbol);
  ItaniumPartialDemangler Parts;
  if (Parts.partialDemangle(Mangled.c_str()) || !Parts.isFunction())
    return demangled(Symbol);
  std::unique_ptr<char, decltype(&free)> Name(
      Parts.getFunctionName(nullptr, nullptr), free);
  return Name.get();
}

} // namespace matlens
