#include "analyzer/report/gate/Baseline.h"

#include "analyzer/report/StoredFormats.h"
#include "analyzer/report/gate/StoredTrees.h"
#include "analyzer/support/Strings.h"

#include <set>

namespace matlens::report {
namespace {

/// A decision is stored as its kind, after this if it was declined.
constexpr std::string_view Declined = "no ";

std::vector<Decision> readDecisions(const JsonCursor &From) {
  std::vector<Decision> All;
  for (const JsonCursor &Entry : From.elements("decisions")) {
    std::string Kind = Entry.text();
    bool Taken = !Kind.starts_with(Declined);
    All.push_back(
        {decisionKindOf(Kind.substr(Taken ? 0 : Declined.size())), Taken});
  }
  return All;
}

ExpressionSummary readExpression(const JsonCursor &From) {
  ExpressionSummary E{.Tree = From["tree"].text()};
  for (const Metric &M : Metrics)
    E.Cost.*M.Field = From.count(M.Name);
  E.Products = From.count("products");
  E.Destination = destinationOfTree(E.Tree);
  E.Decisions = readDecisions(From);
  return E;
}

Row readRow(const JsonCursor &From) {
  Row R{{.Code = From["code"].text(),
         .Products = unsigned(From.count("products"))}};
  for (const JsonCursor &Bound : From.elements("bounds"))
    R.Bounds.push_back(Bound.integer());
  for (const JsonCursor &Callee : From.elements("calls"))
    R.Calls.push_back(Callee.text());
  for (const WorkMetric &M : WorkMetrics)
    R.Done.*M.Field = From.count(M.Name);
  return R;
}

Frame readFrame(const JsonCursor &From) {
  Frame F{From["path"].texts(), unsigned(From.count("restrict"))};
  for (const JsonCursor &Line : From["rows"].elements())
    F.Rows.push_back(readRow(Line));
  if (F.Rows.empty())
    From.reject("rows", "a frame needs a row");
  return F;
}

Assumption readAssumption(const JsonCursor &From) {
  std::optional<JsonCursor> Amount = From.find("amount");
  return {.Is = assumptionKindOf(From["kind"].text()),
          .Name = From.text("name"),
          .Amount = Amount ? Amount->integer() : 0};
}

Summary readFunction(const JsonCursor &From) {
  Summary S{{{From["file"].text(), From["symbol"].text(), From.text("build")},
             {From["target"].text(), From["cpu"].text(), From.text("sizes")}}};
  S.Name = From.find("name") ? From.text("name") : S.Symbol;
  S.Declined = From.flag("declined");
  JsonCursor Numbers = From["counts"];
  for (const JsonCursor &Entry : From.elements("assumptions"))
    S.Assumed.push_back(readAssumption(Entry));
  bool IsAssumed = !std::ranges::all_of(S.Assumed, &Assumption::leavesOutWork);
  for (const Gauge &G : gauges())
    if (std::optional<JsonCursor> Own = Numbers.find(G.Name))
      S.Figures[G.Name] = {Own->count(), IsAssumed && G.CountsRuns
                                             ? Certainty::Assumed
                                             : Certainty::Counted};
  S.Hash = From.text("hash");
  S.OverlapTests = From.count("overlap_tests");
  for (const JsonCursor &Entry : From.elements("frames"))
    S.Frames.push_back(readFrame(Entry));
  S.Decisions = readDecisions(From);
  for (const JsonCursor &E : From.elements("expressions"))
    S.Expressions.push_back(readExpression(E));
  return S;
}

/// A general printer gives each number a line, or a whole function one. Here
/// the layout is chosen for a code review.
using Items = std::vector<std::string>;

std::string field(std::string_view Key, const std::string &Json) {
  return asJson(Key) + ": " + Json;
}

std::string onOneLine(std::string_view Brackets, const Items &All) {
  return Brackets[0] + joined(All, ", ") + Brackets[1];
}

std::string onLines(std::string_view Brackets, const Items &All,
                    unsigned Depth) {
  std::string Break = "\n" + std::string(2 * Depth, ' ');
  return All.empty()
             ? std::string(Brackets)
             : Brackets[0] + Break + "  " + joined(All, "," + Break + "  ") +
                   Break + Brackets[1];
}

std::string listOf(const std::vector<std::string> &Texts) {
  Items Quoted;
  std::ranges::transform(Texts, std::back_inserter(Quoted), asJson);
  return onOneLine("[]", Quoted);
}

void addUnlessZero(Items &Fields, std::string_view Key, auto Number) {
  if (Number != 0)
    Fields.push_back(field(Key, std::to_string(Number)));
}

void addDecisions(Items &Fields, std::span<const Decision> Decisions) {
  Items Kinds;
  for (const Decision &D : Decisions)
    Kinds.push_back(
        asJson(std::string(D.Taken ? "" : Declined).append(nameOf(D.Kind))));
  std::ranges::sort(Kinds);
  if (!Kinds.empty())
    Fields.push_back(field("decisions", onOneLine("[]", Kinds)));
}

std::string print(const ExpressionSummary &E) {
  Items Fields{field("tree", asJson(E.Tree))};
  for (const Metric &M : Metrics)
    addUnlessZero(Fields, M.Name, E.Cost.*M.Field);
  addUnlessZero(Fields, "products", E.Products);
  addDecisions(Fields, E.Decisions);
  return onOneLine("{}", Fields);
}

std::string print(const Row &R) {
  Items Fields{field("code", asJson(R.Code))}, Bounds;
  for (int64_t Bound : R.Bounds)
    Bounds.push_back(std::to_string(Bound));
  if (R.isLoop())
    Fields.push_back(field("bounds", onOneLine("[]", Bounds)));
  addUnlessZero(Fields, "products", R.Products);
  if (!R.Calls.empty())
    Fields.push_back(field("calls", listOf(R.Calls)));
  for (const WorkMetric &M : WorkMetrics)
    addUnlessZero(Fields, M.Name, R.Done.*M.Field);
  return onOneLine("{}", Fields);
}

std::string print(const Frame &F) {
  Items Fields{field("path", listOf(F.Path))}, Rows;
  addUnlessZero(Fields, "restrict", F.Restricted);
  for (const Row &R : F.Rows)
    Rows.push_back(print(R));
  Fields.push_back(field("rows", onLines("[]", Rows, 4)));
  return onOneLine("{}", Fields);
}

std::string print(const Assumption &A) {
  Items Fields{field("kind", asJson(nameOf(A.Is)))};
  // A stated one has its line in its sentence.
  if (!A.Name.empty() && A.Is != Assumption::Kind::Stated)
    Fields.push_back(field("name", asJson(A.Name)));
  addUnlessZero(Fields, "amount", A.Amount);
  return onOneLine("{}", Fields);
}

Items printEach(const auto &All) {
  Items Printed;
  for (const auto &Item : All)
    Printed.push_back(print(Item));
  return Printed;
}

std::string print(const Summary &S) {
  Items Fields{field("file", asJson(S.File)),
               field("symbol", asJson(S.Symbol))};
  if (S.Name != S.Symbol)
    Fields.push_back(field("name", asJson(S.Name)));
  if (!S.Build.empty())
    Fields.push_back(field("build", asJson(S.Build)));
  Fields.push_back(field("target", asJson(S.Target)));
  Fields.push_back(field("cpu", asJson(S.Cpu)));
  if (!S.Sizes.empty())
    Fields.push_back(field("sizes", asJson(S.Sizes)));
  if (!S.Assumed.empty())
    Fields.push_back(
        field("assumptions", onLines("[]", printEach(S.Assumed), 3)));
  if (S.Declined)
    Fields.push_back(field("declined", "true"));
  if (!S.Hash.empty())
    Fields.push_back(field("hash", asJson(S.Hash)));
  addUnlessZero(Fields, "overlap_tests", S.OverlapTests);
  Items Figures;
  for (const Gauge &G : gauges())
    if (auto Own = S.Figures.find(G.Name); Own != S.Figures.end())
      Figures.push_back(field(G.Name, std::to_string(Own->second.Value)));
  Fields.push_back(field("counts", onOneLine("{}", Figures)));
  addDecisions(Fields, S.Decisions);
  Fields.push_back(
      field("expressions", onLines("[]", printEach(S.Expressions), 3)));
  if (!S.Frames.empty())
    Fields.push_back(field("frames", onLines("[]", printEach(S.Frames), 3)));
  return onLines("{}", Fields, 2);
}

} // namespace

Baseline baselineOf(const Report &R, std::string DefaultTriple) {
  return {R.Matlens,  R.Llvm,       std::move(DefaultTriple),
          R.MadeWith, summarize(R), R.Inputs};
}

bool isBaseline(std::string_view Json) {
  // No other file of ours has this key.
  return Json.find("\"default_triple\":") != Json.npos;
}

Baseline readBaseline(const JsonCursor &Top) {
  BaselineFormat.require(
      Top, "this is not a baseline; `matlens check --update` writes one");
  Baseline B{Top["matlens"].text(), Top["llvm"].text(),
             Top["default_triple"].text()};
  for (const std::string &Name : Top["settings"].keys())
    B.MadeWith[Name] = Top["settings"][Name].texts();
  for (const JsonCursor &Entry : Top["functions"].elements())
    B.Functions.push_back(readFunction(Entry));
  if (std::optional<JsonCursor> Inputs = Top.find("inputs"))
    B.Inputs = Inputs->texts();
  if (B.Functions.empty())
    Top.reject("the baseline has no functions");
  return B;
}

std::string printBaseline(const Baseline &B) {
  Items Recorded, Functions;
  for (const auto &[Name, Values] : B.MadeWith)
    Recorded.push_back(field(Name, listOf(Values)));
  for (const Summary &S : B.Functions)
    Functions.push_back(print(S));
  Items Fields{field("schema", std::to_string(BaselineFormat.Schema)),
               field("kind", asJson(BaselineFormat.Kind)),
               field("matlens", asJson(B.Matlens)),
               field("llvm", asJson(B.Llvm)),
               field("default_triple", asJson(B.DefaultTriple)),
               field("settings", onLines("{}", Recorded, 1))};
  std::set<std::string> Inputs(B.Inputs.begin(), B.Inputs.end());
  if (std::ranges::any_of(B.Functions, [&](const Summary &S) {
        return !Inputs.contains(S.File);
      })) {
    Items Quoted;
    std::ranges::transform(Inputs, std::back_inserter(Quoted), asJson);
    Fields.push_back(field("inputs", onLines("[]", Quoted, 1)));
  }
  Fields.push_back(field("functions", onLines("[]", Functions, 1)));
  return onLines("{}", Fields, 0) + "\n";
}

} // namespace matlens::report
