#include "analyzer/report/gate/Rules.h"

#include "lowering/support/Numbers.h"
#include "lowering/support/Options.h"

#include <cmath>

namespace matlens::report {
namespace {

/// At the last \p Sign. Without one, the second part is empty.
std::pair<std::string_view, std::string_view> splitLast(std::string_view Text,
                                                        char Sign) {
  size_t At = Text.rfind(Sign);
  return {Text.substr(0, At), At == Text.npos ? "" : Text.substr(At + 1)};
}

bool isFigure(std::string_view Name) {
  return findGauge(Name) || findGauge("whole." + std::string(Name));
}

bool isMetric(std::string_view Name) {
  return isFigure(Name) || std::ranges::count(LossMetrics, Name);
}

/// Empty for a rule that makes sense.
std::string_view flawOf(const Rule &R) {
  const Limit &L = R.Sets;
  if (!R.Metric.empty() && !isMetric(R.Metric))
    return "unknown metric";
  if (!R.Target.empty() && R.Target != StockTarget &&
      !lookUp(TargetNames, R.Target))
    return "unknown target";
  if (!R.hasNumber() && !L.Ignore)
    return R"(expected "percent", "absolute", "budget" or "ignore")";
  if (L.Percent && (!std::isfinite(*L.Percent) || *L.Percent < 0))
    return "a tolerance cannot be negative";
  if (L.Budget && R.Metric.empty())
    return "a budget needs a metric";
  if (R.hasNumber() && !R.Metric.empty() && !isFigure(R.Metric))
    return "this metric can only be ignored";
  return "";
}

std::optional<Rule> ruleFor(std::string_view What, Limit Sets) {
  auto [Subject, Target] = splitLast(What, '@');
  auto [Function, Metric] = splitLast(Subject, ':');
  if (isMetric(Subject))
    std::tie(Function, Metric) = std::pair("", Subject);
  else if (Function.ends_with(':'))
    std::tie(Function, Metric) = std::pair(Subject, "");
  Rule R{std::string(Function), std::string(Metric), std::string(Target), Sets};
  return flawOf(R).empty() ? std::optional(R) : std::nullopt;
}

/// A misspelled key would silently loosen or tighten the gate.
void requireOnly(const JsonCursor &From,
                 std::initializer_list<std::string_view> Keys) {
  for (const std::string &Key : From.keys())
    if (!std::ranges::count(Keys, Key))
      From.reject(Key, "unknown key");
}

Rule readRule(const JsonCursor &From) {
  requireOnly(From, {"function", "metric", "target", "percent", "absolute",
                     "budget", "ignore", "comment"});
  Rule R{From.text("function"), From.text("metric"), From.text("target")};
  if (std::optional<JsonCursor> Percent = From.find("percent"))
    R.Sets.Percent = Percent->number();
  if (std::optional<JsonCursor> Absolute = From.find("absolute"))
    R.Sets.Absolute = Absolute->count();
  if (std::optional<JsonCursor> Budget = From.find("budget"))
    R.Sets.Budget = Budget->count();
  if (std::optional<JsonCursor> Ignore = From.find("ignore"))
    R.Sets.Ignore = Ignore->flag();
  if (std::string_view Flaw = flawOf(R); !Flaw.empty())
    From.reject(std::string(Flaw));
  return R;
}

} // namespace

std::optional<Rule> parseTolerance(std::string_view Text) {
  size_t Equals = Text.rfind('=');
  std::string_view Amount = Text.substr(Equals + 1);
  Limit Sets;
  if (Amount.ends_with('%') ? !parseNumber(Amount.substr(0, Amount.size() - 1),
                                           Sets.Percent.emplace())
                            : !parseNumber(Amount, Sets.Absolute.emplace()))
    return std::nullopt;
  return ruleFor(Equals == Text.npos ? "" : Text.substr(0, Equals), Sets);
}

std::optional<Rule> parseBudget(std::string_view Text) {
  auto [What, Amount] = splitLast(Text, '=');
  Limit Sets;
  return parseNumber(Amount, Sets.Budget.emplace()) ? ruleFor(What, Sets)
                                                    : std::nullopt;
}

std::optional<Rule> parseIgnore(std::string_view Text) {
  return Text.empty() ? std::nullopt : ruleFor(Text, {.Ignore = true});
}

std::vector<Rule> readRules(const JsonCursor &Top) {
  requireOnly(Top, {"limits"});
  std::vector<Rule> All;
  for (const JsonCursor &Entry : Top["limits"].elements())
    All.push_back(readRule(Entry));
  return All;
}

} // namespace matlens::report
