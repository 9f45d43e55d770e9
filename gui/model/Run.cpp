#include "gui/model/Run.h"

#include "gui/model/Wording.h"

#include <set>

namespace matlens::gui {
namespace {

constexpr qsizetype largestQuickText = 16 << 20;

/// The views follow these indices without looking.
bool isLinkedSoundly(const report::Lowering &lowering) {
  auto isNode = [&](unsigned id) { return id < lowering.Nodes.size(); };
  auto isSoundNode = [&](const report::Node &node) {
    return isNode(node.Id) && &lowering.Nodes[node.Id] == &node &&
           std::ranges::all_of(node.Operands, isNode) &&
           node.Subprogram < lowering.Subprograms.size() &&
           (!node.Region || *node.Region < lowering.Regions.size());
  };
  auto isSoundRegion = [&](const report::Region &region) {
    return std::ranges::all_of(region.Nodes, isNode);
  };
  return std::ranges::all_of(lowering.Nodes, isSoundNode) &&
         std::ranges::all_of(lowering.Regions, isSoundRegion) &&
         std::ranges::all_of(lowering.IfNarrowed, isLinkedSoundly);
}

} // namespace

const report::Function *Run::find(const std::string &symbol,
                                  const std::string &file) const {
  auto [first, last] = bySymbol.equal_range(text(symbol));
  for (auto match = first; match != last; ++match)
    if ((*match)->File == file)
      return *match;
  return std::distance(first, last) == 1 ? *first : nullptr;
}

Loaded parseRun(const QByteArray &json, Detail detail) {
  if (json.size() <= largestQuickText)
    detail = Detail::Whole;
  auto parsed = readReport({json.data(), size_t(json.size())}, detail);
  if (auto *problem = std::get_if<std::string>(&parsed))
    return {.problem = text(*problem)};
  auto run = std::make_shared<Run>();
  run->report = std::move(std::get<report::Report>(parsed));
  run->isOutline = detail == Detail::Outline;

  std::set<std::string> files;
  for (const report::Function &function : run->report.Functions) {
    run->bySymbol.insert(text(function.Symbol), &function);
    files.insert(function.File);
    for (const report::Lowering &lowering : function.Lowerings) {
      if (!isLinkedSoundly(lowering))
        return {.problem =
                    "the report is damaged in function " + text(function.Name)};
      if (!run->targets.contains(text(lowering.Target)))
        run->targets << text(lowering.Target);
      for (const report::Subprogram &inlined : lowering.Subprograms)
        files.insert(inlined.Where.File);
    }
  }
  files.erase("");
  std::ranges::transform(files, std::back_inserter(run->files), text);
  return {run};
}

report::Diff worthShowing(report::Diff diff, const Run &after) {
  using report::Trend;
  std::set<std::string> oldTargets;
  for (const report::Change &change : diff.Changes)
    if (change.Is != Trend::New)
      oldTargets.insert(change.Target);
  std::erase_if(diff.Changes, [&](const report::Change &change) {
    return change.Is == Trend::Unchanged ||
           !oldTargets.contains(change.Target) ||
           !after.targets.contains(text(change.Target));
  });
  return diff;
}

const report::Lowering *loweringFor(const report::Function *function,
                                    const QString &target) {
  if (!function)
    return nullptr;
  auto found = std::ranges::find(function->Lowerings, target.toStdString(),
                                 &report::Lowering::Target);
  return found == function->Lowerings.end() ? nullptr : &*found;
}

const report::Lowering *shownFor(const report::Function *function,
                                 const QString &target) {
  const report::Lowering *lowering = loweringFor(function, target);
  if (!lowering || !lowering->isDeclined())
    return lowering;
  return lowering->IfNarrowed.empty() ? nullptr : &lowering->IfNarrowed[0];
}

QString presumedNarrowing(const report::Function *function,
                          const QString &target) {
  const report::Lowering *shown = shownFor(function, target);
  return shown && shown != loweringFor(function, target) ? text(shown->Narrow)
                                                         : QString();
}

std::vector<const report::Decision *>
decisionsFor(const report::Function *function, const QString &target) {
  std::vector<const report::Decision *> all;
  const report::Lowering *own = loweringFor(function, target);
  const report::Lowering *shown = shownFor(function, target);
  for (const report::Lowering *lowering : {own, shown == own ? nullptr : shown})
    if (lowering)
      for (const report::Decision &decision : lowering->Decisions)
        all.push_back(&decision);
  return all;
}

bool isSameOperation(const report::Node &a, const report::Node &b) {
  auto key = [](const report::Node &node) {
    return std::tie(node.Op, node.Address, node.Where.Line, node.Where.Column,
                    node.Site.Line, node.Site.Column, node.Subprogram);
  };
  return key(a) == key(b);
}

QString whyNothing(const report::Function *function, const QString &target) {
  if (!function)
    return "No function is selected.";
  const report::Lowering *lowering = loweringFor(function, target);
  if (!lowering)
    return "The report has nothing on this function for " +
           targetTitle(target) + '.';
  return targetTitle(target) + " declined: " + prose(lowering->whyDeclined());
}

} // namespace matlens::gui
