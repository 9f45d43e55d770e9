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

struct Rule {
  std::string_view Id;
  const char *Level, *Text;
};

/// Other tools keep their users' choices under these ids.
constexpr std::array Rules = {
    Rule{nameOf(r::Breach::Count), "error", "A count grew past its tolerance"},
    Rule{nameOf(r::Breach::Budget), "error", "A count is above its budget"},
    Rule{nameOf(r::Breach::Fusion), "error", "A product is no longer fused"},
    Rule{nameOf(r::Breach::Unit), "error",
         "A product no longer runs on a matrix unit"},
    Rule{"wrong-value", "error", "The lowered code gives a wrong result"},
    Rule{"not-verified", "warning", "The lowered code could not be run"},
    Rule{"lowering-warning", "warning", "The counts need a caveat"},
    Rule{"declined", "note", "A cheaper lowering was declined"},
    Rule{"cost", "note", "What one call of a function executes"},
    Rule{"advice", "note", "A change to the code or its flags would pay"}};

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

Object physicalLocation(const r::Location &Where) {
  std::string Uri;
  for (char C : Where.File)
    if (isAlnum(C) || StringRef("/-._~").contains(C))
      Uri += C;
    else
      Uri += "%" + toHex(StringRef(&C, 1));
  Object Out{{"artifactLocation",
              Uri.starts_with('/')
                  ? Object{{"uri", "file://" + Uri}}
                  : Object{{"uri", Uri}, {"uriBaseId", "%SRCROOT%"}}}};
  if (Where.Line) {
    Object Region{{"startLine", Where.Line}};
    if (Where.Column)
      Region["startColumn"] = Where.Column;
    Out["region"] = std::move(Region);
  }
  return Out;
}

struct Subject : r::RowKey {
  std::string Name;
};

class Log {
public:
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
    Results.push_back(Object{
        {"ruleId", RuleId},
        {"ruleIndex", Own - Rules.begin()},
        {"level", Own->Level},
        {"message",
         message(titleOf(Of.Name, Of) + ", target " + Of.Target + ": " + Text)},
        {"locations",
         Array{Object{{"physicalLocation",
                       physicalLocation(
                           Where.File.empty() ? r::Location{Of.File} : Where)},
                      {"logicalLocations", Array{std::move(Function)}}}}},
        {"partialFingerprints", Object{{"matlens/v1", Fingerprint}}},
        {"properties", std::move(Properties)}});
  }

  void print(ArrayRef<std::string> Failed, ArrayRef<std::string> Warnings,
             raw_ostream &OS) {
    Array Described, Notifications;
    for (const Rule &R : Rules)
      Described.push_back(
          Object{{"id", R.Id},
                 {"shortDescription", message(R.Text)},
                 {"defaultConfiguration", Object{{"level", R.Level}}}});
    for (const std::string &Input : Failed)
      Notifications.push_back(
          Object{{"level", "error"}, {"message", message(unread(Input))}});
    for (const std::string &Warning : Warnings)
      Notifications.push_back(
          Object{{"level", "warning"}, {"message", message(Warning)}});
    Object Driver{{"name", "matlens"},
                  {"version", MATLENS_VERSION},
                  {"rules", std::move(Described)}};
    Object Invocation{{"executionSuccessful", Failed.empty()},
                      {"toolExecutionNotifications", std::move(Notifications)}};
    Object Run{{"tool", Object{{"driver", std::move(Driver)}}},
               {"invocations", Array{std::move(Invocation)}},
               {"columnKind", "unicodeCodePoints"}};
    Run["results"] = std::move(Results);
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
  Array Results;
  std::map<std::string, unsigned> Occurrences;
};

} // namespace

void printSarif(const r::Report &R, raw_ostream &OS) {
  Log Out;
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
  Out.print(R.Failed, {}, OS);
}

void printSarif(const r::Diff &D, raw_ostream &OS) {
  Log Out;
  for (const r::Change &C : D.Changes)
    for (const r::Finding &F : C.Findings)
      Out.add(nameOf(F.Broken), {C.key(), C.Name}, F.Where, F.Metric, F.Message,
              Object{{"metric", F.Metric},
                     {"old", F.Old ? Json(*F.Old) : Json()},
                     {"new", F.New},
                     {"limit", F.Limit},
                     {"expression", F.Expression}});
  Out.print(D.Failed, D.Warnings, OS);
}

} // namespace matlens
