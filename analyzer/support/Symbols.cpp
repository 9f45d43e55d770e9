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

} // namespace matlens
