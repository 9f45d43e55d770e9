#include "analyzer/input/RemarkYaml.h"

#include "lowering/graph/Place.h"

#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/StringSaver.h"
#include "llvm/Support/YAMLParser.h"

using namespace llvm;

namespace matlens {
namespace {

constexpr size_t MaxMessages = 5;

struct Flaw {
  const char *At;
  std::string Cause;
};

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
      return fail(Text.data(), "expected a record such as '--- !Passed'");
    bool HasFunction = false;
    auto ReadField = [&](StringRef Key, yaml::KeyValueNode &Field) {
      yaml::Node *Value = Field.getValue();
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
           ((HasFunction && !R.PassName.empty() && !R.RemarkName.empty()) ||
            fail(Text.data(), "the record lacks its Pass, Name or Function"));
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
    // In YAML, three dashes at the start of a line always begin a document.
    size_t Break = Rest.find("\n---");
    StringRef Record = Rest.take_front(Break == Rest.npos ? Break : Break + 1);
    Rest = Rest.drop_front(Record.size());
    if (isBlank(Record))
      continue;
    // What is left of a record may well be valid, and say something else.
    bool IsCut =
        Rest.empty() && Record.starts_with("---") && !Record.contains("\n...");
    std::optional<Flaw> Found =
        IsCut ? Flaw{Record.data(), "the file is truncated in this record"}
              : RecordParser(Record, Memory).parse(Take);
    if (size_t End = Record.find("\n...");
        !Found && End != Record.npos && !isBlank(Record.substr(End + 4)))
      Found = {Record.substr(End + 4).ltrim().data(),
               "expected a record such as '--- !Passed'"};
    if (Found && ++Count <= MaxMessages)
      Flaws.push_back(std::move(*Found));
  }
  return describe(Flaws, Count, Name, Text);
}

} // namespace matlens
