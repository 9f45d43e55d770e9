#include "analyzer/report/Baseline.h"

#include "analyzer/support/JsonFile.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <set>

using namespace llvm;

/// A decision is stored as its kind, after this if it was declined.
static constexpr StringLiteral Declined = "no ";

namespace matlens::report {

static bool fromJSON(const json::Value &From, Decision &D, json::Path At) {
  if (!json::fromJSON(From, D.Kind, At))
    return false;
  D.Taken = !StringRef(D.Kind).starts_with(Declined);
  D.Kind.erase(0, D.Taken ? 0 : Declined.size());
  return true;
}

static bool fromJSON(const json::Value &From, ExpressionSummary &E,
                     json::Path At) {
  json::ObjectMapper Fields(From, At);
  uint64_t Products = 0;
  bool Valid =
      Fields && Fields.map("tree", E.Tree) &&
      Fields.mapOptional("products", Products) &&
      Fields.mapOptional("decisions", E.Decisions) &&
      all_of(Metrics, [&](const Metric &M) {
        const json::Value *Own = From.getAsObject()->get(M.Name);
        return !Own || json::fromJSON(*Own, E.Cost.*M.Field, At.field(M.Name));
      });
  E.Products = Products;
  return Valid;
}

static bool fromJSON(const json::Value &From, Summary &S, json::Path At) {
  json::ObjectMapper Fields(From, At);
  if (!Fields || !Fields.map("symbol", S.Symbol))
    return false;
  S.Name = S.Symbol;
  return Fields.map("file", S.File) && Fields.mapOptional("name", S.Name) &&
         Fields.map("target", S.Target) && Fields.map("cpu", S.Cpu) &&
         Fields.mapOptional("declined", S.Declined) &&
         Fields.map("counts", S.Figures) &&
         Fields.mapOptional("decisions", S.Decisions) &&
         Fields.mapOptional("expressions", S.Expressions);
}

} // namespace matlens::report

namespace matlens {

static bool fromJSON(const json::Value &From, Baseline &B, json::Path At) {
  json::ObjectMapper Fields(From, At);
  if (!Fields)
    return false;
  if (From.getAsObject()->getString("kind") != "baseline") {
    At.report("this is not a baseline; `matlens check --update` writes one");
    return false;
  }
  if (From.getAsObject()->getInteger("schema") != report::SchemaVersion) {
    At.field("schema").report("this matlens cannot read the baseline's schema");
    return false;
  }
  return Fields.map("matlens", B.Matlens) && Fields.map("llvm", B.Llvm) &&
         Fields.map("default_triple", B.DefaultTriple) &&
         Fields.map("settings", B.MadeWith) &&
         Fields.mapOptional("inputs", B.Inputs) &&
         Fields.map("functions", B.Functions);
}

namespace {

/// A general printer gives each number a line, or a whole function one. Here
/// the layout is chosen for a code review.
using Items = std::vector<std::string>;

std::string asJson(StringRef Text) {
  return formatv("{0}", json::Value(json::isUTF8(Text) ? Text.str()
                                                       : json::fixUTF8(Text)));
}

std::string field(StringRef Key, const std::string &Json) {
  return asJson(Key) + ": " + Json;
}

std::string onOneLine(StringRef Brackets, const Items &All) {
  return Brackets[0] + join(All, ", ") + Brackets[1];
}

std::string onLines(StringRef Brackets, const Items &All, unsigned Depth) {
  std::string Break = "\n" + std::string(2 * Depth, ' ');
  return All.empty() ? Brackets.str()
                     : Brackets[0] + Break + "  " +
                           join(All, "," + Break + "  ") + Break + Brackets[1];
}

void addDecisions(Items &Fields, ArrayRef<report::Decision> Decisions) {
  Items Kinds;
  for (const report::Decision &D : Decisions)
    Kinds.push_back(asJson((D.Taken ? "" : Declined.str()) + D.Kind));
  sort(Kinds);
  if (!Kinds.empty())
    Fields.push_back(field("decisions", onOneLine("[]", Kinds)));
}

std::string print(const report::ExpressionSummary &E) {
  Items Fields{field("tree", asJson(E.Tree))};
  for (const report::Metric &M : report::Metrics)
    if (E.Cost.*M.Field != 0)
      Fields.push_back(field(M.Name, utostr(E.Cost.*M.Field)));
  if (E.Products != 0)
    Fields.push_back(field("products", utostr(E.Products)));
  addDecisions(Fields, E.Decisions);
  return onOneLine("{}", Fields);
}

std::string print(const report::Summary &S) {
  Items Fields{field("file", asJson(S.File)),
               field("symbol", asJson(S.Symbol))};
  if (S.Name != S.Symbol)
    Fields.push_back(field("name", asJson(S.Name)));
  append_values(Fields, field("target", asJson(S.Target)),
                field("cpu", asJson(S.Cpu)));
  if (S.Declined)
    Fields.push_back(field("declined", "true"));
  Items Figures, Expressions;
  for (const report::Gauge &G : report::gauges())
    if (auto Own = S.Figures.find(G.Name); Own != S.Figures.end())
      Figures.push_back(field(G.Name, utostr(Own->second)));
  Fields.push_back(field("counts", onOneLine("{}", Figures)));
  addDecisions(Fields, S.Decisions);
  for (const report::ExpressionSummary &E : S.Expressions)
    Expressions.push_back(print(E));
  Fields.push_back(field("expressions", onLines("[]", Expressions, 3)));
  return onLines("{}", Fields, 2);
}

} // namespace

Baseline baselineOf(const report::Report &R, std::string DefaultTriple) {
  return {R.Matlens,
          R.Llvm,
          std::move(DefaultTriple),
          R.MadeWith,
          report::summarize(R),
          R.Inputs};
}

bool isBaseline(const MemoryBuffer &File) {
  // No other file of ours has this key.
  return isJson(File) && File.getBuffer().contains("\"default_triple\":");
}

Expected<Baseline> readBaseline(const MemoryBuffer &File) {
  Baseline B;
  if (Error Invalid = readJson(File, B))
    return Invalid;
  if (B.Functions.empty())
    return errorAt({File.getBufferIdentifier().str()},
                   "the baseline has no functions");
  return B;
}

std::string printBaseline(const Baseline &B) {
  Items Settings, Functions;
  for (const auto &[Name, Values] : B.MadeWith) {
    Items Quoted;
    append_range(Quoted, map_range(Values, asJson));
    Settings.push_back(field(Name, onOneLine("[]", Quoted)));
  }
  for (const report::Summary &S : B.Functions)
    Functions.push_back(print(S));
  Items Fields{field("schema", utostr(report::SchemaVersion)),
               field("kind", asJson("baseline")),
               field("matlens", asJson(B.Matlens)),
               field("llvm", asJson(B.Llvm)),
               field("default_triple", asJson(B.DefaultTriple)),
               field("settings", onLines("{}", Settings, 1))};
  std::set<std::string> Inputs(B.Inputs.begin(), B.Inputs.end());
  if (any_of(B.Functions, [&](const report::Summary &S) {
        return !Inputs.contains(S.File);
      })) {
    Items Quoted;
    append_range(Quoted, map_range(Inputs, asJson));
    Fields.push_back(field("inputs", onLines("[]", Quoted, 1)));
  }
  Fields.push_back(field("functions", onLines("[]", Functions, 1)));
  return onLines("{}", Fields, 0) + "\n";
}

} // namespace matlens
