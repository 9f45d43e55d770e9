#include "analyzer/input/remarks/RemarkYaml.h"

#include "lowering/support/Place.h"

#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/StringSaver.h"
#include "llvm/Support/YAMLParser.h"

#include <cstring>

using namespace llvm;

namespace matlens {
namespace {

constexpr size_t MaxMessages = 5;
constexpr const char *ExpectedRecord =
    "expected a record such as '--- !Passed'";

struct Flaw {
  const char *At;
  std::string Cause;
};

/// Nearly all scalars have nothing to unescape, and LLVM takes long to find
/// that.
bool readVerbatim(StringRef Raw, StringRef &Into) {
  bool IsQuoted = Raw.size() >= 2 && Raw.front() == '\'';
  Into = IsQuoted ? Raw.drop_front().drop_back() : Raw;
  return (IsQuoted || !Raw.ends_with(' ')) && none_of(Into, [](char C) {
           return C == '\'' || C == '"' || static_cast<unsigned char>(C) < ' ';
         });
}

/// Reads one document. Each step says whether to go on, and nothing is skipped,
/// so the depth of the input does not matter.
class RecordParser {
public:
  RecordParser(StringRef Text, BumpPtrAllocator &Memory)
      : Text(Text), Strings(Memory) {
    Sources.setDiagHandler(
        [](const SMDiagnostic &Problem, void *Self) {
          static_cast<RecordParser *>(Self)->fail(Problem.getLoc().getPointer(),
                                                  Problem.getMessage());
        },
        this);
  }

  std::optional<Flaw> parse(RemarkSink Take) {
    yaml::Stream Stream(Text, Sources);
    remarks::Remark R;
    if (read(Stream.begin()->getRoot(), R) && !First)
      Take(R);
    return First;
  }

private:
  bool fail(const char *At, const Twine &Cause) {
    if (!First)
      First = {At ? At : Text.data(), Cause.str()};
    return false;
  }

  bool fail(const yaml::Node *N, const Twine &Cause) {
    return fail(N ? N->getSourceRange().Start.getPointer() : nullptr, Cause);
  }

  bool forEachField(yaml::Node *N, auto Read) {
    auto *Map = dyn_cast_if_present<yaml::MappingNode>(N);
    if (!Map)
      return fail(N, "expected keys and values");
    for (yaml::KeyValueNode &Field : *Map)
      if (StringRef Key; !read(Field.getKey(), Key) || !Read(Key, Field))
        return false;
    return !First;
  }

  bool unknown(StringRef Key, yaml::KeyValueNode &Field) {
    return fail(Field.getKey(), "unknown key '" + Key.take_front(40) + "'");
  }

  bool read(yaml::Node *N, StringRef &Into) {
    if (auto *Block = dyn_cast_if_present<yaml::BlockScalarNode>(N)) {
      Into = Block->getValue();
      Into.consume_back("\n");
      return true;
    }
    auto *Scalar = dyn_cast_if_present<yaml::ScalarNode>(N);
    if (!Scalar)
      return fail(N, "expected a string");
    if (readVerbatim(Scalar->getRawValue(), Into))
      return true;
    Unescaped.clear();
    Into = Scalar->getValue(Unescaped);
    if (!Unescaped.empty())
      Into = Strings.save(Into);
    return true;
  }

  bool read(yaml::Node *N, std::unsigned_integral auto &Into) {
    StringRef Digits;
    return read(N, Digits) &&
           (!Digits.getAsInteger(10, Into) || fail(N, "expected a number"));
  }

  bool read(yaml::Node *N, remarks::RemarkLocation &Into) {
    return forEachField(N, [&](StringRef Key, yaml::KeyValueNode &Field) {
      return Key == "File"     ? read(Field.getValue(), Into.SourceFilePath)
             : Key == "Line"   ? read(Field.getValue(), Into.SourceLine)
             : Key == "Column" ? read(Field.getValue(), Into.SourceColumn)
                               : unknown(Key, Field);
    });
  }

  bool read(yaml::Node *N, remarks::Argument &Into) {
    return forEachField(N, [&](StringRef Key, yaml::KeyValueNode &Field) {
      // An argument may itself be called DebugLoc.
      if (Into.Key.empty())
        return read(Field.getValue(), (Into = {Key, ""}).Val);
      return Key == "DebugLoc" ? read(Field.getValue(), Into.Loc.emplace())
                               : unknown(Key, Field);
    });
  }

  bool read(yaml::Node *N, SmallVectorImpl<remarks::Argument> &Into) {
    auto *List = dyn_cast_if_present<yaml::SequenceNode>(N);
    if (!List)
      return fail(N, "expected a list");
    for (yaml::Node &Element : *List)
      if (!read(&Element, Into.emplace_back()))
        return false;
    return true;
  }

  bool read(yaml::Node *N, remarks::Remark &R) {
    using enum remarks::Type;
    R.RemarkType = StringSwitch<remarks::Type>(N ? N->getRawTag() : "")
                       .Case("!Passed", Passed)
                       .Case("!Missed", Missed)
                       .Case("!Analysis", Analysis)
                       .Case("!AnalysisFPCommute", AnalysisFPCommute)
                       .Case("!AnalysisAliasing", AnalysisAliasing)
                       .Case("!Failure", Failure)
                       .Default(Unknown);
    if (R.RemarkType == Unknown)
      return fail(Text.begin(), ExpectedRecord);
    // Clang leaves the pass empty in a remark that a pragma asks for.
    bool HasPass = false, HasFunction = false;
    auto ReadField = [&](StringRef Key, yaml::KeyValueNode &Field) {
      yaml::Node *Value = Field.getValue();
      HasPass |= Key == "Pass";
      HasFunction |= Key == "Function";
      return Key == "Pass"       ? read(Value, R.PassName)
             : Key == "Name"     ? read(Value, R.RemarkName)
             : Key == "Function" ? read(Value, R.FunctionName)
             : Key == "DebugLoc" ? read(Value, R.Loc.emplace())
             : Key == "Hotness"  ? read(Value, R.Hotness.emplace())
             : Key == "Args"     ? read(Value, R.Args)
                                 : unknown(Key, Field);
    };
    return forEachField(N, ReadField) &&
           ((HasFunction && HasPass && !R.RemarkName.empty()) ||
            fail(Text.begin(), "the record lacks its Pass, Name or Function"));
  }

  StringRef Text;
  SourceMgr Sources;
  StringSaver Strings;
  SmallString<128> Unescaped;
  std::optional<Flaw> First;
};

/// Only blank lines and comments.
bool isBlank(StringRef Text) {
  while ((Text = Text.ltrim()).starts_with('#'))
    Text = Text.split('\n').second;
  return Text.empty();
}

/// In YAML, three dashes at the start of a line always begin a document.
StringRef takeRecord(StringRef &Rest) {
  const void *Break = memmem(Rest.data(), Rest.size(), "\n---", 4);
  StringRef Record =
      Break
          ? Rest.take_front(static_cast<const char *>(Break) + 1 - Rest.data())
          : Rest;
  Rest = Rest.drop_front(Record.size());
  return Record;
}

std::optional<Flaw> parseRecord(StringRef Record, bool IsLast,
                                BumpPtrAllocator &Memory, RemarkSink Take) {
  const auto *End = static_cast<const char *>(
      memmem(Record.data(), Record.size(), "\n...", 4));
  // What is left of a record may well be valid, and say something else.
  if (IsLast && !End && Record.starts_with("---"))
    return Flaw{Record.begin(), "the file is truncated in this record"};
  if (std::optional<Flaw> Found = RecordParser(Record, Memory).parse(Take))
    return Found;
  StringRef After = End ? Record.drop_front(End + 4 - Record.data()) : "";
  if (isBlank(After))
    return std::nullopt;
  return Flaw{After.ltrim().begin(), ExpectedRecord};
}

Error describe(ArrayRef<Flaw> Flaws, size_t Count, StringRef Name,
               StringRef Text) {
  Error All = Error::success();
  for (const Flaw &F : Flaws) {
    StringRef Before = Text.take_front(F.At - Text.data());
    Place Where{Name.str(), unsigned(Before.count('\n') + 1),
                unsigned(Before.size() - (Before.rfind('\n') + 1) + 1)};
    All = joinErrors(std::move(All), errorAt(Where, F.Cause));
  }
  if (Count > Flaws.size())
    All = joinErrors(std::move(All),
                     errorAt({Name.str()}, formatv("{0} records in all are "
                                                   "damaged",
                                                   Count)));
  return All;
}

} // namespace

Error readYamlRemarks(const MemoryBuffer &File, RemarkSink Take) {
  StringRef Text = File.getBuffer(), Name = File.getBufferIdentifier();
  if (hasUTF16ByteOrderMark({Text.data(), Text.size()}))
    return errorAt({Name.str()}, "the file is UTF-16; save it as UTF-8");
  Text.consume_front("\xEF\xBB\xBF");

  std::vector<Flaw> Flaws;
  size_t Count = 0;
  BumpPtrAllocator Memory;
  for (StringRef Rest = Text; !Rest.empty(); Memory.Reset()) {
    StringRef Record = takeRecord(Rest);
    if (isBlank(Record))
      continue;
    std::optional<Flaw> Found = parseRecord(Record, Rest.empty(), Memory, Take);
    if (Found && ++Count <= MaxMessages)
      Flaws.push_back(std::move(*Found));
  }
  return describe(Flaws, Count, Name, Text);
}

} // namespace matlens
