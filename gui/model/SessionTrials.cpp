// Runs the selected function: for its values, and for its time.

#include "gui/model/Session.h"

namespace matlens::gui {

bool Session::canRun() const {
  return m_selection.function() && m_request.hasCode();
}

void Session::verify() {
  std::vector<const report::Lowering *> some;
  for (const QString &target : m_selection.targets())
    if (const report::Lowering *own =
            loweringFor(m_selection.function(), target);
        own && !own->isDeclined() && !own->Nodes.empty())
      some.push_back(own);
  if (canRun() && some.empty())
    return fail("There is nothing to verify.",
                "No target that is shown changes this function.");
  runTrial(m_verifier, "verify", some);
}

void Session::measure() {
  std::vector<const report::Lowering *> some;
  for (const QString &target : m_selection.targets())
    if (const report::Lowering *own =
            loweringFor(m_selection.function(), target);
        own && !own->Kernel && !own->isDeclined())
      some.push_back(own);
  runTrial(m_timer, "bench", some);
}

void Session::runTrial(Job &job, const QString &command,
                       const std::vector<const report::Lowering *> &some) {
  if (!canRun() || some.empty())
    return;
  job.run(m_request.run(command, subject(), some),
          [this, key = m_selection.function()->key()](const Outcome &outcome) {
            Loaded loaded = parseRun(outcome.output);
            const report::Function *tried =
                loaded.run ? loaded.run->find(key) : nullptr;
            if (!tried)
              return fail("The function could not be run.", outcome.messages);
            for (const report::Lowering &lowering : tried->Lowerings) {
              report::Lowering &kept = m_trials[{key, lowering.Target}];
              kept.Cpu = lowering.Cpu;
              if (lowering.Verified)
                kept.Verified = lowering.Verified;
              if (lowering.Timed)
                kept.Timed = lowering.Timed;
            }
          });
}

void Session::dropTrials() {
  m_trials.clear();
  m_verifier.cancel();
  m_timer.cancel();
}

const report::Lowering *Session::trialOf(const ColumnKey &column) const {
  const report::Lowering *own = loweringFor(m_selection.function(), column);
  if (!own)
    return nullptr;
  auto found = m_trials.find({m_selection.function()->key(), own->Target});
  return found == m_trials.end() ? own : &found->second;
}

const report::Verification *Session::verdict(const ColumnKey &column) const {
  const report::Lowering *tried = trialOf(column);
  return tried && tried->Verified ? &*tried->Verified : nullptr;
}

const report::Timing *Session::timing(const ColumnKey &column) const {
  const report::Lowering *tried = trialOf(column);
  return tried && tried->Timed &&
                 tried->Cpu == loweringFor(m_selection.function(), column)->Cpu
             ? &*tried->Timed
             : nullptr;
}

} // namespace matlens::gui
