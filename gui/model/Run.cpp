#include "gui/model/Run.h"

#include "analyzer/report/Json.h"
#include "analyzer/report/ReportIndex.h"
#include "analyzer/report/tables/Comparison.h"
#include "gui/model/Wording.h"

#include <set>

namespace matlens::gui {
namespace {

constexpr qsizetype largestQuickText = 16 << 20;

/// Reading more would hold up the window.
constexpr size_t mostFunctionsAtOnce = 200;

bool hasCodeIn(const report::Function &function, const std::string &file) {
  auto isThere = [&](const report::Subprogram &inlined) {
    return inlined.Where.File == file;
  };
  return function.File == file ||
         std::ranges::any_of(
             function.Lowerings, [&](const report::Lowering &lowering) {
               return std::ranges::any_of(lowering.Subprograms, isThere);
             });
}

} // namespace

const report::Function *Run::find(const report::FunctionKey &key) const {
  auto [first, last] = bySymbol.equal_range(text(key.Symbol));
  const report::Function *inSameFile = nullptr;
  for (auto match = first; match != last; ++match)
    if ((*match)->key() == key)
      return *match;
    else if ((*match)->File == key.File)
      inSameFile = *match;
  return std::distance(first, last) == 1 ? *first : inSameFile;
}

bool Run::readDetails(const report::Function &function) const {
  size_t number = numberOf(function);
  if (unread.empty() || unread[number].empty())
    return true;
  std::optional<report::Function> detailed =
      report::functionFromJson(unread[number]);
  if (detailed) {
    report.Functions[number].Lowerings = std::move(detailed->Lowerings);
    report.Functions[number].Outlines = std::move(detailed->Outlines);
    unread[number] = {};
  }
  return detailed.has_value();
}

std::vector<const report::Function *> Run::functionsIn(const std::string &file,
                                                       unsigned line) const {
  std::vector<const report::Function *> found;
  for (const report::Function &function : report.Functions)
    if (unread.empty() || hasCodeIn(function, file))
      found.push_back(&function);
  if (!unread.empty() && found.size() > mostFunctionsAtOnce) {
    std::ranges::sort(found, {}, [&](const report::Function *function) {
      return std::tuple(function->File != file,
                        std::abs(int64_t(function->Line) - line), function);
    });
    found.resize(mostFunctionsAtOnce);
  }
  for (const report::Function *function : found)
    readDetails(*function);
  return found;
}

std::variant<report::Report, std::string> Run::whole() const {
  if (json.isEmpty())
    return report;
  return report::fromJson({json.constData(), size_t(json.size())});
}

Loaded parseRun(const QByteArray &json) {
  auto run = std::make_shared<Run>();
  std::string_view all(json.constData(), json.size());
  if (std::optional<report::ReportIndex> index = json.size() > largestQuickText
                                                     ? report::indexReport(all)
                                                     : std::nullopt) {
    run->report = std::move(index->Summary);
    run->unread = std::move(index->Details);
    // Qt shares the bytes, so the index still points into them.
    run->json = json;
  } else {
    auto parsed = report::fromJson(all);
    if (auto *problem = std::get_if<std::string>(&parsed))
      return {.problem = text(*problem)};
    run->report = std::move(std::get<report::Report>(parsed));
  }
  run->index();
  return {run};
}

void Run::index() {
  std::set<std::string> named;
  for (const report::Function &function : report.Functions) {
    bySymbol.insert(text(function.Symbol), &function);
    named.insert(function.File);
    if (standings.size() == numberOf(function))
      standings.push_back(standingOf(function));
    for (const report::Lowering &lowering : function.Lowerings) {
      if (QString own = columnOf(lowering).target(); !targets.contains(own))
        targets << own;
      for (const report::Subprogram &inlined : lowering.Subprograms)
        named.insert(inlined.Where.File);
    }
  }
  named.erase("");
  std::ranges::transform(named, std::back_inserter(files), text);
  passOnUnderstanding(report.Functions, standings);
  shortNames = distinctNames(report.Functions);
}

ColumnKey columnOf(const report::Lowering &lowering) {
  return lowering.IsAsBuilt ? ColumnKey("as-built") : lowering.key();
}

const report::Lowering *loweringFor(const report::Function *function,
                                    const ColumnKey &column) {
  if (!function)
    return nullptr;
  const report::Lowering *first = nullptr;
  for (const report::Lowering &lowering : function->Lowerings)
    if (columnOf(lowering) == column || lowering.key() == column)
      return &lowering;
    else if ((!first || first->IsAsBuilt) && lowering.Target == column.Target)
      first = &lowering;
  return first;
}

const report::Lowering *shownFor(const report::Function *function,
                                 const ColumnKey &column) {
  const report::Lowering *lowering = loweringFor(function, column);
  return lowering ? matlens::shownFor(*lowering) : nullptr;
}

QString presumedNarrowing(const report::Function *function,
                          const ColumnKey &column) {
  const report::Lowering *shown = shownFor(function, column);
  return shown && shown != loweringFor(function, column) ? text(shown->Narrow)
                                                         : QString();
}

std::vector<const report::Decision *>
decisionsFor(const report::Function *function, const ColumnKey &column) {
  std::vector<const report::Decision *> all;
  const report::Lowering *own = loweringFor(function, column);
  const report::Lowering *shown = shownFor(function, column);
  for (const report::Lowering *lowering : {own, shown == own ? nullptr : shown})
    if (lowering)
      for (const report::Decision &decision : lowering->Decisions)
        all.push_back(&decision);
  return all;
}

bool isSameOperation(const report::Node &a, const report::Node &b) {
  auto key = [](const report::Node &node) {
    return std::tie(node.Op, node.At, node.Where.Line, node.Where.Column,
                    node.Site.Line, node.Site.Column, node.Subprogram);
  };
  return key(a) == key(b);
}

QString whyNothing(const report::Function *function, const ColumnKey &column) {
  if (!function)
    return "No function is selected.";
  const report::Lowering *lowering = loweringFor(function, column);
  if (!lowering)
    return "The report has nothing on this function for " +
           targetTitle(column.target()) + '.';
  return targetTitle(column.target()) +
         " declined: " + prose(lowering->whyDeclined());
}

} // namespace matlens::gui
