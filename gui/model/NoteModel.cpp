#include "gui/model/NoteModel.h"

#include "analyzer/report/tables/Words.h"
#include "gui/model/Wording.h"

namespace matlens::gui {
namespace {

QString whatChanged(const report::Change &change) {
  QStringList figures, causes;
  for (const auto &[metric, old, now, isAssumed] : change.Figures) {
    QString name = text(label(metric));
    if (old && now && old != now)
      figures << name + ' ' + grouped(*old) + " → " + grouped(*now);
    else if (!old && now > 0U)
      figures << name + ' ' + grouped(*now);
  }
  for (const report::Finding &finding : change.Findings)
    causes << prose(finding.Because);
  causes << text(sharedFindings(change));
  causes.removeDuplicates();
  causes.prepend(figures.join(", "));
  causes.removeAll(QString());
  return causes.join('\n');
}

} // namespace

std::vector<Note> decisionNotes(const report::Function *function,
                                const ColumnKey &column) {
  std::vector<Note> notes;
  if (const report::Lowering *lowering = shownFor(function, column)) {
    for (const std::string &warning : lowering->Warnings)
      notes.push_back({Note::Worse, {"⚠ warning", "", prose(warning)}});
    for (const report::Assumption &assumption : lowering->Assumed)
      notes.push_back(
          {Note::Neutral, {"assumed", "", prose(assumption.sentence())}});
    if (lowering->Scalar)
      notes.push_back({Note::Neutral,
                       {"as plain loops", "",
                        inWords(*lowering->Scalar).replace('\n', "; ")}});
    if (lowering->IfOverlap.operations() != 0)
      notes.push_back({Note::Neutral,
                       {"if operands overlap", "",
                        inWords(lowering->IfOverlap).replace('\n', "; ")}});
  }
  for (const report::Decision *decision : decisionsFor(function, column)) {
    unsigned line = decision->Where.Line;
    notes.push_back(
        {decision->Taken ? Note::Better : Note::Worse,
         {decision->Taken ? "● taken" : "▲ declined",
          line ? QString::number(line) : "", prose(decision->reason())},
         function,
         column.target(),
         decision->Where});
  }
  return notes;
}

std::vector<Note> adviceNotes(const report::Function *function,
                              const ColumnKey &column) {
  std::vector<Note> notes;
  const report::Lowering *lowering = loweringFor(function, column);
  if (lowering && lowering->Advised)
    for (const report::Advice &advice : *lowering->Advised)
      notes.push_back(
          {advice.AltersRounding ? Note::Worse : Note::Better,
           {advice.AltersRounding ? "▲ altered" : "● the same",
            advice.Where.Line ? QString::number(advice.Where.Line) : "",
            prose(advice.Change) + '\n' + text(advice.Gain)},
           function,
           column.target(),
           advice.Where});
  return notes;
}

std::vector<Note> changeNotes(const report::Diff &diff, const Run &run) {
  using report::Trend;
  std::vector<Note> notes;
  notes.reserve(diff.Changes.size());
  for (const report::Change &change : diff.Changes) {
    bool isWorse =
        change.Is == Trend::Regressed || change.Is == Trend::Tolerated;
    Note::Tone tone = change.Is == Trend::Improved ? Note::Better
                      : isWorse                    ? Note::Worse
                                                   : Note::Neutral;
    QString sign = QStringList{"", "▼ ", "▲ "}[tone];
    notes.push_back({tone,
                     {sign + nameOf(change.Is).data(), text(change.title()),
                      targetTitle(text(change.Target)), whatChanged(change)},
                     change.Is == Trend::Removed ? nullptr : run.find(change),
                     text(change.Target),
                     change.Findings.empty() ? report::Location()
                                             : change.Findings[0].Where});
  }
  for (const std::string &problem : diff.Errors)
    notes.push_back({Note::Worse, {"error", "", "", text(problem)}});
  for (const std::string &warning : diff.Warnings)
    notes.push_back({Note::Neutral, {"note", "", "", text(warning)}});
  return notes;
}

void NoteModel::setNotes(std::vector<Note> notes) {
  beginResetModel();
  m_notes = std::move(notes);
  endResetModel();
}

QVariant NoteModel::data(const QModelIndex &index, int role) const {
  if (!index.isValid())
    return {};
  const QString &cell = m_notes[index.row()].cells[index.column()];
  if (role == Qt::TextAlignmentRole)
    return int(Qt::AlignLeft | Qt::AlignTop);
  if (role == Qt::ToolTipRole)
    return plainToolTip(cell);
  return role == Qt::DisplayRole ? cell : QVariant();
}

QVariant NoteModel::headerData(int section, Qt::Orientation orientation,
                               int role) const {
  if (role != Qt::DisplayRole || orientation != Qt::Horizontal)
    return {};
  return m_headings.value(section);
}

} // namespace matlens::gui
