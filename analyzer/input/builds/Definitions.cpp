#include "analyzer/input/builds/Definitions.h"

#include "lowering/support/Demangle.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;

namespace matlens {

static constexpr StringLiteral Operator = "operator";

static bool isInWord(char C) { return isAlnum(C) || C == '_' || !isASCII(C); }

static StringRef lastWordOf(StringRef Text) {
  Text = Text.rtrim();
  // The arguments of a template stand between the name and the parameters.
  for (int Depth = 0; Text.ends_with('>') || (Depth > 0 && !Text.empty());
       Text = Text.drop_back())
    Depth += (Text.back() == '>') - (Text.back() == '<');
  size_t Size = find_if_not(reverse(Text), isInWord) - Text.rbegin();
  return Text.take_back(Size);
}

StringSet<> findDefinedNames(const std::string &Path) {
  constexpr size_t LongestName = 1000;
  StringSet<> Names;
  auto File = MemoryBuffer::getFile(Path);
  StringRef Text = File ? (*File)->getBuffer() : "";
  if (Text.contains(Operator))
    Names.insert(Operator);
  SmallVector<size_t> Open;
  for (auto [At, C] : enumerate(Text)) {
    if (C == '(')
      Open.push_back(At);
    if (C != ')' || Open.empty())
      continue;
    StringRef Before =
        Text.take_front(Open.pop_back_val()).take_back(LongestName);
    // A body, a qualifier, initializers, a return type, a comment or a
    // directive.
    StringRef After = Text.drop_front(At + 1).ltrim();
    if (!After.empty() &&
        (isInWord(After[0]) || StringRef("{:-/#").contains(After[0])))
      Names.insert(lastWordOf(Before));
  }
  return Names;
}

std::string definedNameOf(StringRef Symbol) {
  std::string Name = shortName(Symbol);
  if (StringRef(Name).contains(Operator))
    return Operator.str();
  // A tag of the ABI follows the name, as in `f[abi:cxx11]`.
  return lastWordOf(StringRef(Name).split("[abi:").first).str();
}

} // namespace matlens
