#include "gui/model/Counter.h"

#include "gui/model/Wording.h"

#include <QFileInfo>

namespace matlens::gui {

Counter::Counter(Request &request, const std::function<Job &()> &newJob)
    : m_request(request), m_allFiles(newJob()), m_oneFunction(newJob()),
      m_composer(newJob()) {}

void Counter::clear() {
  stop();
  m_composer.cancel();
  m_pieces = {};
  m_hashes.clear();
  m_said.clear();
  m_failures.clear();
  m_isBehind = false;
}

void Counter::stop() {
  m_allFiles.cancel();
  m_oneFunction.cancel();
  m_ending.reset();
  m_progress.stage = Progress::Idle;
  emit progressed();
}

void Counter::countAll() {
  m_oneFunction.cancel();
  m_lastFailure.clear();
  m_ending.reset();
  for (auto &[key, piece] : m_pieces.functions)
    piece.isStale = true;
  startPass(Progress::Counting);
}

void Counter::startPass(Progress::Stage stage) {
  m_progress = {stage};
  m_sent.clear();
  m_head.clear();
  QStringList options{"--stream", "--root", m_request.root()};
  if (stage == Progress::Estimating)
    options << "--estimate";
  m_allFiles.stream(m_request.overview(options),
                    std::bind_front(&Counter::takeLine, this),
                    std::bind_front(&Counter::endPass, this));
  emit progressed();
}

void Counter::takeLine(const QByteArray &line) {
  if (m_head.isEmpty()) {
    m_head = line;
    return;
  }
  std::optional<report::StreamedPart> part =
      report::StreamedPart::parse(std::exchange(m_head, {}).toStdString(),
                                  {line.data(), size_t(line.size())});
  if (!part)
    return;
  Id id(part->Path, part->Id);
  m_sent.insert(id);
  std::tie(m_progress.done, m_progress.of) = std::tie(part->Done, part->Of);
  if (!part->Build.empty())
    m_request.build = QFileInfo(text(part->Build)).absoluteFilePath();
  m_said[id] = text(part->Messages);
  emit progressed();

  // A file that has not changed keeps its cycles while the counts come in.
  std::array<size_t, 2> &hashes = m_hashes[id];
  bool isEstimate = m_progress.stage == Progress::Estimating;
  if (std::exchange(hashes[isEstimate], qHash(line)) == qHash(line))
    return;
  if (!isEstimate)
    hashes[1] = 0;
  part->HasFailed ? void(m_failures.insert(id)) : void(m_failures.erase(id));
  // One that no longer compiles keeps its last figures.
  if (part->HasFailed && m_pieces.files.contains(id))
    return;
  m_pieces.files[id] = std::make_shared<FilePiece>(std::move(*part));
  recompose();
}

void Counter::endPass(const Outcome &outcome) {
  bool hasCounted = m_progress.stage == Progress::Counting;
  bool isComplete = m_progress.done == m_progress.of && m_progress.of != 0;
  m_progress.stage = Progress::Idle;
  if (hasCounted) {
    auto isGone = [&](const auto &entry) {
      return isComplete && !m_sent.contains(entry.first);
    };
    std::erase_if(m_pieces.files, isGone);
    std::erase_if(m_hashes, isGone);
    std::erase_if(m_said, isGone);
    std::erase_if(m_failures,
                  [&](const Id &id) { return !m_said.contains(id); });
    m_ending = outcome.messages;
    recompose();
    if (isComplete && m_request.hasCode() && m_failures.size() < m_progress.of)
      startPass(Progress::Estimating);
  }
  emit progressed();
}

void Counter::recompose() {
  m_isBehind = m_composer.isBusy();
  if (m_isBehind)
    return;
  m_composer.compute([pieces = m_pieces] { return compose(pieces); },
                     [this](const RunPointer &run) {
                       if (m_isBehind)
                         recompose();
                       bool isEmpty = run->report.Inputs.empty();
                       emit counted(isEmpty ? nullptr : run);
                       if (!m_composer.isBusy() && m_ending)
                         emit finished(*std::exchange(m_ending, std::nullopt));
                     });
}

QStringList Counter::argumentsFor(const Run &run,
                                  const report::Function &function,
                                  bool isSelected) const {
  Request own = m_request;
  if (!isSelected) {
    own.whatIf = own.forAll;
    own.targets = own.overviewTargets;
  }
  return own.compare({run.inputOf(function), function},
                     {"--format", "json", "--root", own.root()});
}

bool Counter::isCurrent(const Run &run,
                        const report::Function &function) const {
  auto piece = m_pieces.functions.find(function.key());
  return piece != m_pieces.functions.end() && !piece->second.isStale &&
         piece->second.arguments == argumentsFor(run, function, true);
}

void Counter::countFunctions(const Run &run, const report::Function *selected) {
  // What was counted under other settings does not stay on the screen.
  if (std::erase_if(m_pieces.functions, [&](const auto &entry) {
        const report::Function *own = run.find(entry.first);
        return own != selected &&
               (!own || (!entry.second.hasOwnSizes && !isCurrent(run, *own)));
      }))
    recompose();

  std::vector<const report::Function *> wanted;
  if (selected && !isCurrent(run, *selected))
    wanted.push_back(selected);
  for (const QString &symbol : m_request.sizes.keys())
    for (const report::Function *own : run.bySymbol.values(symbol))
      if (auto piece = m_pieces.functions.find(own->key());
          own != selected &&
          (piece == m_pieces.functions.end() || piece->second.isStale))
        wanted.push_back(own);
  for (const report::Function *own : wanted) {
    WhatIf same = m_request.forAll;
    same.advise = m_request.whatIf.advise;
    FunctionPiece piece{
        .arguments = argumentsFor(run, *own, own == selected),
        .standsInOverview = own != selected || same == m_request.whatIf,
        .hasOwnSizes = m_request.sizes.contains(text(own->Symbol))};
    if (piece.arguments != m_lastFailure)
      return countFunction(*own, piece);
  }
  if (m_oneFunction.isBusy())
    m_oneFunction.cancel();
}

void Counter::countFunction(const report::Function &function,
                            const FunctionPiece &piece) {
  if (m_oneFunction.isBusy() && m_underWay == piece.arguments)
    return;
  m_underWay = piece.arguments;
  m_oneFunction.run(
      m_underWay, [this, piece, key = function.key()](const Outcome &outcome) {
        RunPointer run = parseRun(outcome.output).run;
        const report::Function *found = run ? run->find(key) : nullptr;
        if (!found) {
          m_lastFailure = piece.arguments;
          return emit functionFailed(outcome.messages);
        }
        run->readDetails(*found);
        m_lastFailure.clear();
        (m_pieces.functions[key] = piece).function = {run, found};
        recompose();
      });
}

std::set<report::FunctionKey> Counter::countedByThemselves() const {
  std::set<report::FunctionKey> keys;
  for (const auto &[key, piece] : m_pieces.functions)
    keys.insert(key);
  return keys;
}

QStringList Counter::reads() const {
  QStringList files;
  for (const auto &[id, said] : m_said)
    files << text(id.first);
  for (const auto &[id, piece] : m_pieces.files)
    std::ranges::transform(piece->head.Reads, std::back_inserter(files), text);
  files.removeDuplicates();
  return files;
}

QString Counter::messages() const {
  QString errors, others;
  for (const auto &[id, said] : m_said)
    (m_failures.contains(id) ? errors : others) += said;
  return (errors + others).trimmed();
}

} // namespace matlens::gui
