#include "gui/model/NoteModel.h"

#include "analyzer/report/tables/Words.h"
#include "gui/model/Changes.h"
#include "gui/model/Wording.h"

namespace matlens::gui {
namespace {

QString causeOf(const report::Change &change) {
  QStringList causes;
  for (const report::Finding &finding : change.Findings)
    causes << prose(finding.Because);
  causes << text(sharedFindings(change));
  causes.removeDuplicates();
  causes.removeAll(QString());
  return causes.join('\n');
}

void addFigure(Note &note,
               std::optional<std::pair<uint64_t, uint64_t>> figure) {
  auto [before, after] = figure.value_or(std::pair<uint64_t, uint64_t>());
  note.keys[note.cells.size()] = std::abs(double(after) - double(before));
  if (!figure || before == after)
    note.cells << (figure ? grouped(after) : "");
  else
    note.cells << grouped(before) + " → " + grouped(after) +
                      (before ? "  " + relativeChange(before, after) : "");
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
    const report::Function *function =
        change.Is == Trend::Removed ? nullptr : run.find(change);
    const report::Lowering *lowering =
        function ? loweringFor(function, report::LoweringKey(change)) : nullptr;
    QString target =
        lowering ? columnOf(*lowering).target() : text(change.Target);
    Note note{
        tone,
        {sign + (change.Is == Trend::Unchanged ? "changed"
                                               : nameOf(change.Is).data()),
         text(function ? run.shortNames[run.numberOf(*function)]
                       : change.title()),
         targetTitle(target)},
        function,
        target,
        change.Findings.empty() ? report::Location()
                                : change.Findings[0].Where};
    addFigure(note, operationsIn(change));
    addFigure(note, figureIn(change, "cycles"));
    note.cells << causeOf(change);
    notes.push_back(std::move(note));
  }
  for (const std::string &problem : diff.Errors)
    notes.push_back({Note::Worse, {"error", "", "", "", "", text(problem)}});
  return notes;
}

void NoteModel::setNotes(std::vector<Note> notes) {
  beginResetModel();
  m_notes = std::move(notes);
  auto precedes = [this](const Note &a, const Note &b) {
    auto key = [this](const Note &note) {
      auto number = note.keys.find(m_sortColumn);
      return std::tuple(number == note.keys.end() ? 0 : number->second,
                        note.cells[m_sortColumn], note.cells[1], note.cells[2]);
    };
    return m_order == Qt::AscendingOrder ? key(a) < key(b) : key(b) < key(a);
  };
  if (m_sortColumn >= 0)
    std::ranges::sort(m_notes, precedes);
  endResetModel();
}

void NoteModel::sort(int column, Qt::SortOrder order) {
  std::tie(m_sortColumn, m_order) = std::pair(column, order);
  setNotes(m_notes);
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
