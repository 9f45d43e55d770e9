#include "analyzer/support/Symbols.h"

#include "lowering/support/Demangle.h"

#include "llvm/Support/GlobPattern.h"

using namespace llvm;

namespace matlens {

bool isSelected(StringRef Symbol, ArrayRef<std::string> Globs) {
  return Globs.empty() || any_of(Globs, [&](const std::string &Text) {
           GlobPattern Glob = cantFail(GlobPattern::create(Text));
           std::string Name = demangled(Symbol);
           return Text == Name || Glob.match(Symbol) || Glob.match(Name) ||
                  Glob.match(shortName(Symbol));
         });
}

std::string globFor(StringRef Text) {
  std::string Glob;
  for (char C : Text)
    Glob += StringRef("\\*?[]{}").contains(C) ? std::string{'\\', C}
                                              : std::string{C};
  return Glob;
}

} // namespace matlens
