#include "analyzer/support/JsonFile.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace matlens {

static constexpr StringLiteral ByteOrderMark = "\xEF\xBB\xBF";
static constexpr size_t MaxDepth = 100;

/// LLVM's parser recurses once for each level, and of two equal keys it drops
/// the first without a word.
static Error checkStructure(StringRef Text, Place Where) {
  std::vector<DenseSet<StringRef>> OpenKeys;
  StringRef LastString;
  for (size_t At = 0; At < Text.size(); ++At) {
    char C = Text[At];
    if (C == '"') {
      size_t Start = At++;
      while (At < Text.size() && Text[At] != '"')
        At += Text[At] == '\\' ? 2 : 1;
      LastString = Text.slice(Start, At + 1);
    } else if (C == '[' || C == '{') {
      if (OpenKeys.size() == MaxDepth)
        return errorAt(Where, "the JSON is nested too deeply");
      OpenKeys.emplace_back();
    } else if (!OpenKeys.empty() && (C == ']' || C == '}')) {
      OpenKeys.pop_back();
    } else if (!OpenKeys.empty() && C == ':' &&
               !OpenKeys.back().insert(LastString).second) {
      Where.Line = Text.take_front(At).count('\n') + 1;
      return errorAt(Where, "the key " + LastString + " stands twice");
    }
  }
  return Error::success();
}

bool isJson(const MemoryBuffer &File) {
  StringRef Text = File.getBuffer();
  Text.consume_front(ByteOrderMark);
  return extensionOf(File.getBufferIdentifier()) == ".json" ||
         Text.ltrim().starts_with('{');
}

Expected<json::Value> parseJson(const MemoryBuffer &File) {
  Place Where{File.getBufferIdentifier().str()};
  StringRef Text = File.getBuffer();
  if (hasUTF16ByteOrderMark({Text.data(), Text.size()}))
    return errorAt(Where, "the file is UTF-16; save it as UTF-8");
  Text.consume_front(ByteOrderMark);
  if (Text.contains("\n<<<<<<< "))
    return errorAt(Where, "the file has an unresolved merge conflict");
  if (Error Invalid = checkStructure(Text, Where))
    return Invalid;
  Expected<json::Value> Top = json::parse(Text);
  if (Top)
    return Top;
  std::string Message = toString(Top.takeError());
  StringRef Cause = Message;
  SmallVector<StringRef> Parts;
  if (Regex(R"(^\[([0-9]+):([0-9]+), [^]]*]: (.*))").match(Message, &Parts)) {
    Parts[1].getAsInteger(10, Where.Line);
    Parts[2].getAsInteger(10, Where.Column);
    Cause = Parts[3];
  }
  return errorAt(Where, "invalid JSON: " + Cause);
}

} // namespace matlens
