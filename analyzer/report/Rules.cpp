#include "analyzer/report/Rules.h"

#include "analyzer/support/JsonFile.h"
#include "lowering/support/Options.h"

#include <cmath>

using namespace llvm;

namespace matlens {
namespace {

bool isGauge(StringRef Name) {
  return any_of(report::gauges(),
                [&](const report::Gauge &G) { return G.Name == Name; });
}

bool isMetric(StringRef Name) {
  return isGauge(Name) || Name == report::FusionMetric ||
         Name == report::UnitMetric;
}

/// Empty for a rule that makes sense.
StringLiteral flawOf(const report::Rule &R) {
  const report::Limit &L = R.Sets;
  bool HasNumber = L.Percent || L.Absolute || L.Budget;
  if (!R.Metric.empty() && !isMetric(R.Metric))
    return "unknown metric";
  if (!R.Target.empty() && R.Target != StockTarget &&
      !lookUp(TargetNames, R.Target))
    return "unknown target";
  if (!HasNumber && !L.Ignore)
    return R"(expected "percent", "absolute", "budget" or "ignore")";
  if (L.Percent && (!std::isfinite(*L.Percent) || *L.Percent < 0))
    return "a tolerance cannot be negative";
  if (L.Budget && R.Metric.empty())
    return "a budget needs a metric";
  if (HasNumber && !R.Metric.empty() && !isGauge(R.Metric))
    return "this metric can only be ignored";
  return "";
}

std::optional<report::Rule> ruleFor(StringRef What, report::Limit Sets) {
  auto [Subject, Target] = What.rsplit('@');
  auto [Function, Metric] = Subject.rsplit(':');
  if (isMetric(Subject))
    std::tie(Function, Metric) = std::pair("", Subject);
  else if (Function.ends_with(':'))
    std::tie(Function, Metric) = std::pair(Subject, "");
  report::Rule R{Function.str(), Metric.str(), Target.str(), Sets};
  return flawOf(R).empty() ? std::optional(R) : std::nullopt;
}

struct Config {
  std::vector<report::Rule> Rules;
};

/// A misspelled key would silently loosen or tighten the gate.
bool hasOnly(const json::Value &From, ArrayRef<StringRef> Keys, json::Path At) {
  for (const auto &Field : *From.getAsObject())
    if (!is_contained(Keys, StringRef(Field.first))) {
      At.field(Field.first).report("unknown key");
      return false;
    }
  return true;
}

bool readRule(const json::Value &From, report::Rule &R, json::Path At) {
  json::ObjectMapper Fields(From, At);
  if (!Fields ||
      !hasOnly(From,
               {"function", "metric", "target", "percent", "absolute", "budget",
                "ignore", "comment"},
               At) ||
      !Fields.mapOptional("function", R.Function) ||
      !Fields.mapOptional("metric", R.Metric) ||
      !Fields.mapOptional("target", R.Target) ||
      !Fields.map("percent", R.Sets.Percent) ||
      !Fields.map("absolute", R.Sets.Absolute) ||
      !Fields.map("budget", R.Sets.Budget) ||
      !Fields.map("ignore", R.Sets.Ignore))
    return false;
  StringLiteral Flaw = flawOf(R);
  if (!Flaw.empty())
    At.report(Flaw);
  return Flaw.empty();
}

bool fromJSON(const json::Value &From, Config &Out, json::Path At) {
  if (!json::ObjectMapper(From, At) || !hasOnly(From, {"limits"}, At))
    return false;
  json::Path InList = At.field("limits");
  const json::Array *List = From.getAsObject()->getArray("limits");
  if (!List)
    InList.report("expected array");
  return List && all_of(enumerate(*List), [&](auto Entry) {
           return readRule(Entry.value(), Out.Rules.emplace_back(),
                           InList.index(Entry.index()));
         });
}

} // namespace

std::optional<report::Rule> parseTolerance(StringRef Text) {
  size_t Equals = Text.rfind('=');
  StringRef Amount = Text.substr(Equals + 1);
  report::Limit Sets;
  if (Amount.consume_back("%")
          ? Amount.getAsDouble(Sets.Percent.emplace())
          : Amount.getAsInteger(10, Sets.Absolute.emplace()))
    return std::nullopt;
  return ruleFor(Equals == StringRef::npos ? "" : Text.take_front(Equals),
                 Sets);
}

std::optional<report::Rule> parseBudget(StringRef Text) {
  auto [What, Amount] = Text.rsplit('=');
  report::Limit Sets;
  if (Amount.getAsInteger(10, Sets.Budget.emplace()))
    return std::nullopt;
  return ruleFor(What, Sets);
}

std::optional<report::Rule> parseIgnore(StringRef Text) {
  return Text.empty() ? std::nullopt : ruleFor(Text, {.Ignore = true});
}

Expected<std::vector<report::Rule>> readRules(const std::string &Path) {
  Config File;
  if (Error Invalid = readJsonFile(Path, File))
    return Invalid;
  return std::move(File.Rules);
}

} // namespace matlens
