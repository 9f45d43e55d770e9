#include "analyzer/render/Sarif.h"

#include "analyzer/report/tables/Speed.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/xxhash.h"

#include <nlohmann/json.hpp>

using namespace llvm;
using Json = nlohmann::json;
using Array = Json::array_t;
using Object = Json::object_t;
namespace r = matlens::report;

namespace matlens {
namespace {

/// GitHub rejects a run that has more.
constexpr size_t MaxResults = 25'000;

struct Rule {
  std::string_view Id;
  const char *Level, *Title, *Meaning, *Help;
};

constexpr const char *HelpForGrowth =
    "Undo the change on this line, or accept it: run `matlens check --update` "
    "and commit the baseline. `--tolerance` and `--ignore` allow it for good.";
constexpr const char *HelpForLoss =
    "Remove what the message names, or accept the loss: run `matlens check "
    "--update` and commit the baseline.";

/// The most severe come first. Other tools keep their users' choices under
/// these ids.
constexpr std::array Rules = {
    Rule{nameOf(r::Breach::Count), "error", "A count grew past its tolerance",
         "One call of the function does more work than its baseline records.",
         HelpForGrowth},
    Rule{nameOf(r::Breach::Budget), "error", "A count is above its budget",
         "One call of the function does more work than a budget allows, "
         "whatever its baseline records.",
         "Make the function cheaper, or raise the budget in `--budget` or in "
         "the file of `--config`."},
    Rule{nameOf(r::Breach::Fusion), "error", "A product is no longer fused",
         "A product that read its operands and wrote its result in place now "
         "goes through copies.",
         HelpForLoss},
    Rule{nameOf(r::Breach::Unit), "error",
         "A product no longer runs on a matrix unit",
         "A product that ran on AMX or on a GPU's matrix unit now runs on "
         "ordinary vectors.",
         HelpForLoss},
    Rule{nameOf(r::Breach::Restrict), "error", "A parameter lost restrict",
         "The code now tests at run time whether its arrays overlap, and "
         "carries a slower version for when they do.",
         HelpForLoss},
    Rule{nameOf(r::Breach::Assumed), "error", "A count became an assumption",
         "The work now depends on a value that is not known, so the figures "
         "no longer show how much there is.",
         "Give the value with `--set` and update the baseline, or allow it "
         "with `--ignore assumed`."},
    Rule{nameOf(r::Breach::NotCounted), "error", "Work is no longer counted",
         "The function has a new call whose code matlens cannot see.",
         "Use `-p` so that calls are followed into other files, update the "
         "baseline, or allow it with `--ignore not_counted`."},
    Rule{nameOf(r::Breach::Strict), "error", "A function is new or gone",
         "Under `--strict`, the baseline has to hold exactly the functions of "
         "the inputs.",
         "Run `matlens check --update --strict` and commit the baseline."},
    Rule{"wrong-value", "error", "The lowered code gives a wrong result",
         "On some data, the lowered function differs from the code as written.",
         "Do not ship this target for the function. The same `--seed` shows "
         "the case again."},
    Rule{"not-verified", "warning", "The lowered code could not be run",
         "Nothing shows that the lowered function is right, or that it is "
         "wrong.",
         "The message says what was in the way. `--set` often leads a call to "
         "the matrix code."},
    Rule{"lowering-warning", "warning", "The counts need a caveat",
         "Something about the function is not in its figures.",
         "Read the figures with this in mind."},
    Rule{
        "declined", "note", "A cheaper lowering was declined",
        "The engine did not fuse, raise or move an operation, for the reason "
        "given.",
        "`matlens report --advise` shows what removing the reason would gain."},
    Rule{"cost", "note", "What one call of a function executes",
         "The loads, stores and arithmetic of one call.",
         "`matlens report` shows them by line and by callee."},
    Rule{"advice", "note", "A change to the code or its flags would pay",
         "The function was counted again with this one change, and came out "
         "cheaper.",
         "Make the change if its condition holds for your data."}};

/// In a message, braces make a placeholder and [text](target) makes a link.
Object message(std::string_view Plain) {
  bool LooksLinked = StringRef(Plain).contains("](");
  std::string Text;
  for (char C : printable(Plain)) {
    if (C == '{' || C == '}')
      Text += C;
    else if (LooksLinked && (C == '[' || C == ']' || C == '\\'))
      Text += '\\';
    Text += C;
  }
  return Object{{"text", std::move(Text)}};
}

Object artifactLocation(const std::string &File) {
  std::string Uri;
  for (char C : File)
    if (isAlnum(C) || StringRef("/-._~").contains(C))
      Uri += C;
    else
      Uri += "%" + toHex(StringRef(&C, 1));
  return Uri.starts_with('/')
             ? Object{{"uri", "file://" + Uri}}
             : Object{{"uri", Uri}, {"uriBaseId", "%SRCROOT%"}};
}

/// Clang counts columns in bytes, and the log declares code points.
class Regions {
public:
  explicit Regions(SourceReader Read) : Read(Read) {}

  /// The character at the column, or else the whole line. Without the source,
  /// no column can be given.
  Object of(const r::Location &Where) {
    Object Region{{"startLine", Where.Line}, {"endLine", Where.Line}};
    auto [Entry, IsNew] = Files.try_emplace(Where.File);
    File &Own = Entry->second;
    if (IsNew) {
      Own.Text = Read(Where.File).value_or("");
      append_range(Own.Lines, split(Own.Text, '\n'));
    }
    if (Own.Text.empty() || Where.Line > Own.Lines.size())
      return Region;
    StringRef Line = Own.Lines[Where.Line - 1].rtrim();
    auto ColumnAt = [&](size_t Bytes) {
      StringRef Before = Line.take_front(Bytes);
      Before.consume_front("\xEF\xBB\xBF");
      return 1 + count_if(Before, [](char C) { return (C & 0xC0) != 0x80; });
    };
    size_t Start = ColumnAt(Where.Column ? Where.Column - 1
                                         : Line.size() - Line.ltrim().size());
    Region["startColumn"] = Start;
    Region["endColumn"] = Where.Column ? Start + 1 : ColumnAt(Line.size());
    return Region;
  }

private:
  struct File {
    std::string Text;
    std::vector<StringRef> Lines;
  };
  SourceReader Read;
  std::map<std::string, File> Files;
};

struct Subject : r::RowKey {
  std::string Name;
};

class Log {
public:
  explicit Log(SourceReader Read) : Places(Read) {}

  /// \p Topic tells apart the results of one rule in one function.
  void add(std::string_view RuleId, const Subject &Of, const r::Location &Where,
           const std::string &Topic, const std::string &Text,
           Object Properties = {}) {
    // No line and no count, so that a result keeps its identity as both change.
    std::string Identity = formatv("{0}\n{1}\n{2}\n{3}\n{4}", RuleId, Of.File,
                                   Of.Symbol, Of.Target, Topic);
    // A row without a build keeps the fingerprint that it has always had.
    if (!Of.Build.empty() && Of.Build != r::AllBuilds)
      Identity += "\n" + Of.Build;
    std::string Fingerprint =
        formatv("{0:x-16}:{1}", xxh3_64bits(Identity), ++Occurrences[Identity]);
    const Rule *Own = std::ranges::find(Rules, RuleId, &Rule::Id);
    Properties["target"] = printable(Of.Target);
    Object Function{{"fullyQualifiedName", printable(Of.Name)},
                    {"decoratedName", printable(Of.Symbol)},
                    {"kind", "function"}};
    Object Physical{
        {"artifactLocation",
         artifactLocation(Where.File.empty() ? Of.File : Where.File)}};
    // GitHub needs a line, also for a function that is gone.
    Physical["region"] =
        Where.Line ? Places.of(Where) : Object{{"startLine", 1}};
    Results.emplace_back(
        Own - Rules.begin(),
        Object{
            {"ruleId", RuleId},
            {"ruleIndex", Own - Rules.begin()},
            {"level", Own->Level},
            {"message", message(titleOf(Of.Name, Of) + ", target " + Of.Target +
                                ": " + Text)},
            {"locations",
             Array{Object{{"physicalLocation", std::move(Physical)},
                          {"logicalLocations", Array{std::move(Function)}}}}},
            {"partialFingerprints",
             Object{{"matlens/v1", Fingerprint},
                    {"primaryLocationLineHash", Fingerprint}}},
            {"properties", std::move(Properties)}});
  }

  void print(ArrayRef<std::string> Failed, std::vector<std::string> Errors,
             std::vector<std::string> Warnings, raw_ostream &OS) {
    append_range(Errors, map_range(Failed, unread));
    if (Results.size() > MaxResults)
      Warnings.push_back(counted(Results.size() - MaxResults, "result") +
                         " of the least severe rules are left out");
    Array Described, Notifications;
    for (const Rule &R : Rules)
      Described.push_back(
          Object{{"id", R.Id},
                 {"shortDescription", message(R.Title)},
                 {"fullDescription", message(R.Meaning)},
                 {"help", message(R.Help)},
                 {"defaultConfiguration", Object{{"level", R.Level}}}});
    for (const std::string &Problem : Errors)
      Notifications.push_back(
          Object{{"level", "error"}, {"message", message(Problem)}});
    for (const std::string &Warning : Warnings)
      Notifications.push_back(
          Object{{"level", "warning"}, {"message", message(Warning)}});
    Object Driver{{"name", "matlens"},
                  {"version", MATLENS_VERSION},
                  {"rules", std::move(Described)}};
    Object Invocation{{"executionSuccessful", Errors.empty()},
                      {"toolExecutionNotifications", std::move(Notifications)}};
    Object Run{{"tool", Object{{"driver", std::move(Driver)}}},
               {"invocations", Array{std::move(Invocation)}},
               {"columnKind", "unicodeCodePoints"}};
    Run["results"] = takeMostSevere();
    Array Runs;
    Runs.push_back(std::move(Run));
    Object Top{{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
               {"version", "2.1.0"}};
    Top["runs"] = std::move(Runs);
    OS << Json(std::move(Top))
              .dump(1, ' ', false, Json::error_handler_t::replace)
       << '\n';
  }

private:
  /// They keep their order.
  Array takeMostSevere() {
    std::array<size_t, Rules.size()> Room{};
    for (size_t Rule : make_first_range(Results))
      ++Room[Rule];
    size_t Left = MaxResults;
    for (size_t &Own : Room) {
      Own = std::min(Own, Left);
      Left -= Own;
    }
    Array Kept;
    for (auto &[Rule, Result] : Results)
      if (Room[Rule] > 0) {
        --Room[Rule];
        Kept.emplace_back(std::move(Result));
      }
    return Kept;
  }

  Regions Places;
  /// Each with the number of its rule.
  std::vector<std::pair<size_t, Object>> Results;
  std::map<std::string, unsigned> Occurrences;
};

} // namespace

void printSarif(const r::Report &R, SourceReader Read, raw_ostream &OS) {
  Log Out(Read);
  for (const r::Function &F : R.Functions)
    for (const r::Lowering &L : F.Lowerings) {
      Subject Of{keyOf(F, L), F.Name};
      r::Location Start{F.File, F.Line};
      if (L.Verified && L.Verified->Result != r::Verdict::Ok && !L.isDeclined())
        Out.add(L.Verified->Result == r::Verdict::Wrong ? "wrong-value"
                                                        : "not-verified",
                Of, Start, "", L.Verified->Reason);
      if (L.hasCounts() || L.AllWork)
        Out.add("cost", Of, Start, "", join(totals(L), "; "));
      for (const std::string &Warning : L.Warnings)
        Out.add("lowering-warning", Of, Start, "", Warning);
      for (const r::Decision &D : L.Decisions)
        if (!D.Taken)
          Out.add("declined", Of, D.Where, std::string(nameOf(D.Kind)),
                  D.reason());
      for (const r::Advice &A : L.Advised.value_or(std::vector<r::Advice>()))
        Out.add("advice", Of, A.Where, A.Kind, inWords(A),
                Object{{"kind", printable(A.Kind)},
                       {"altersRounding", A.AltersRounding}});
    }
  Out.print(R.Failed, {}, {}, OS);
}

void printSarif(const r::Diff &D, SourceReader Read, raw_ostream &OS) {
  Log Out(Read);
  for (const r::Change &C : D.Changes)
    for (const r::Finding &F : C.Findings)
      Out.add(nameOf(F.Broken), {C.key(), C.Name}, F.Where, F.Metric, F.Message,
              Object{{"metric", F.Metric},
                     {"old", F.Old ? Json(*F.Old) : Json()},
                     {"new", F.New},
                     {"limit", F.Limit},
                     {"expression", F.Expression}});
  Out.print(D.Failed, D.Errors, D.Warnings, OS);
}

} // namespace matlens
