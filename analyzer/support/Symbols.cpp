#include "analyzer/support/Symbols.h"

#include "llvm/Demangle/Demangle.h"
#include "llvm/Support/GlobPattern.h"

using namespace llvm;

namespace matlens {

std::string shortName(StringRef Symbol) {
  std::string Mangled = Symbol.str();
  ItaniumPartialDemangler Parts;
  if (Parts.partialDemangle(Mangled.c_str()) || !Parts.isFunction())
    return demangle(Symbol);
  std::unique_ptr<char, decltype(&free)> Name(
      Parts.getFunctionName(nullptr, nullptr), free);
  return Name.get();
}

bool isSelected(StringRef Symbol, ArrayRef<std::string> Globs) {
  return Globs.empty() || any_of(Globs, [&](const std::string &Text) {
           GlobPattern Glob = cantFail(GlobPattern::create(Text));
           std::string Name = demangle(Symbol);
           return Text == Name || Glob.match(Symbol) || Glob.match(Name) ||
                  Glob.match(shortName(Symbol));
         });
}

} // namespace matlens
