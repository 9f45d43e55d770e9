#include "gui/model/Changes.h"

#include "analyzer/report/gate/Baseline.h"
#include "analyzer/report/gate/Recorded.h"
#include "analyzer/support/Names.h"
#include "gui/model/Wording.h"

#include <QFileInfo>

namespace matlens::gui {
namespace {

/// By function, the targets and CPUs that it has.
using Columns =
    std::map<std::string, std::set<std::pair<std::string, std::string>>>;

bool hasMoved(const report::Change &change) {
  return change.Is != report::Trend::Unchanged ||
         std::ranges::any_of(change.Figures,
                             [](const report::FigureChange &own) {
                               return own.Old && own.New && own.Old != own.New;
                             });
}

} // namespace

QStringList Reference::targets() const {
  QStringList all;
  if (madeWith.contains(report::TargetSetting))
    std::ranges::transform(madeWith.at(report::TargetSetting),
                           std::back_inserter(all), text);
  return all;
}

QStringList Reference::clashesWith(const Run &now) const {
  std::array sides{madeWith, now.report.MadeWith};
  if (sides[0].empty() || sides[1].empty())
    return {};
  for (report::Settings &side : sides)
    for (const char *name : {report::TargetSetting, "estimate"})
      side.erase(name);
  QStringList clashes;
  std::ranges::transform(report::differences(sides[0], sides[1]),
                         std::back_inserter(clashes), text);
  return clashes;
}

std::variant<Reference, QString> readReference(const QString &path,
                                               const QByteArray &json) try {
  Reference read{
      .name = QFileInfo(path).fileName(), .isPinned = true, .path = path};
  if (std::string_view all(json.data(), json.size()); report::isBaseline(all)) {
    report::Baseline baseline = report::readBaseline(JsonCursor::parse(all));
    read.madeWith = baseline.MadeWith;
    read.rows = std::make_shared<std::vector<report::Summary>>(
        std::move(baseline.Functions));
    return read;
  }
  Loaded loaded = parseRun(json);
  if (!loaded.run)
    return path + ": error: " + loaded.problem;
  read.run = loaded.run;
  read.madeWith = loaded.run->report.MadeWith;
  return read;
} catch (const JsonFlaw &flaw) {
  return path + ": error: " + flaw.what();
}

report::Diff
changesFrom(const Reference &before, const Run &after, bool cpuIsAnother,
            const std::optional<std::set<report::FunctionKey>> &only) {
  auto old = before.run ? before.run->whole() : report::Report();
  auto now = after.whole();
  for (const auto *side : {&old, &now})
    if (const auto *problem = std::get_if<std::string>(side))
      return {.Errors = {*problem}};
  std::vector<report::Summary> rows =
      before.rows ? *before.rows
                  : report::summarize(std::get<report::Report>(old));
  auto &functions = std::get<report::Report>(now).Functions;
  std::get<report::Report>(now).Failed.clear();
  if (only) {
    std::erase_if(
        rows, [&](const report::Summary &row) { return !only->contains(row); });
    std::erase_if(functions, [&](const report::Function &function) {
      return !only->contains(function.key());
    });
  }

  // The app spares itself LLVM's pass on large products, which is no change.
  for (report::Function &function : functions)
    std::erase_if(function.Lowerings, [](const report::Lowering &lowering) {
      return lowering.Target == "stock" && lowering.isDeclined();
    });

  Columns oldColumns, newColumns;
  auto columnOf = [&](const report::LoweringKey &key) {
    return std::pair(key.Target, cpuIsAnother ? "" : key.Cpu);
  };
  for (const report::Summary &row : rows)
    oldColumns[withoutTypes(row.Name)].insert(columnOf(row));
  for (const report::Function &function : functions)
    for (const report::Lowering &lowering : function.Lowerings)
      newColumns[withoutTypes(function.Name)].insert(columnOf(lowering.key()));
  auto isOneSided = [&](const Columns &other, const std::string &name,
                        const report::LoweringKey &key) {
    auto found = other.find(withoutTypes(name));
    return found != other.end() && !found->second.contains(columnOf(key));
  };
  std::erase_if(rows, [&](const report::Summary &row) {
    return isOneSided(newColumns, row.Name, row);
  });
  for (report::Function &function : functions)
    std::erase_if(function.Lowerings, [&](const report::Lowering &lowering) {
      return isOneSided(oldColumns, function.Name, lowering.key());
    });

  report::Diff diff = report::diff(rows, std::get<report::Report>(now));
  if (only)
    diff.Errors.clear();
  diff.Warnings.clear();
  diff.Old = before.name.toStdString();
  std::erase_if(diff.Changes, std::not_fn(hasMoved));
  return diff;
}

std::optional<std::pair<uint64_t, uint64_t>>
figureIn(const report::Change &change, const std::string &gauge) {
  auto found =
      std::ranges::find(change.Figures, gauge, &report::FigureChange::Metric);
  bool hasOneSide =
      change.Is == report::Trend::New || change.Is == report::Trend::Removed;
  if (found == change.Figures.end() ||
      (!hasOneSide && (!found->Old || !found->New)))
    return std::nullopt;
  return std::pair(found->Old.value_or(0), found->New.value_or(0));
}

std::optional<std::pair<uint64_t, uint64_t>>
operationsIn(const report::Change &change) {
  std::string family = figureIn(change, "whole.loads") ? "whole." : "";
  std::optional<std::pair<uint64_t, uint64_t>> sums;
  for (const char *name : {"loads", "stores", "compute", "shuffles"})
    if (auto own = figureIn(change, family + name)) {
      auto [before, after] = sums.value_or(std::pair<uint64_t, uint64_t>());
      sums = {report::addCounts(before, own->first),
              report::addCounts(after, own->second)};
    }
  return sums;
}

} // namespace matlens::gui
