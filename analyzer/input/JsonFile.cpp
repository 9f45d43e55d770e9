#include "analyzer/input/JsonFile.h"

#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace matlens {

/// LLVM's parser recurses once for each level.
static constexpr int MaxDepth = 100;

static bool isTooDeep(StringRef Text) {
  int Depth = 0;
  bool InString = false;
  for (size_t At = 0; At < Text.size() && Depth <= MaxDepth; ++At) {
    char C = Text[At];
    At += C == '\\';
    InString ^= C == '"';
    if (!InString)
      Depth += (C == '[' || C == '{') - (C == ']' || C == '}');
  }
  return Depth > MaxDepth;
}

Expected<json::Value> parseJson(const MemoryBuffer &File) {
  Place Where{File.getBufferIdentifier().str()};
  StringRef Text = File.getBuffer();
  if (hasUTF16ByteOrderMark({Text.data(), Text.size()}))
    return errorAt(Where, "the file is UTF-16; save it as UTF-8");
  Text.consume_front("\xEF\xBB\xBF");
  if (isTooDeep(Text))
    return errorAt(Where, "the JSON is nested too deeply");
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
  return errorAt(Where, Text.contains("\n<<<<<<< ")
                            ? "the file has an unresolved merge conflict"
                            : "invalid JSON: " + Cause.str());
}

} // namespace matlens
