// The pages of `verify` and `bench`, which have run the code.

#include "analyzer/render/pages/Parts.h"
#include "analyzer/report/tables/Speed.h"

#include <set>

using namespace llvm;
namespace r = matlens::report;

namespace matlens::document {
namespace {

/// In the order of the page.
enum Standing : uint8_t { Wrong, NotRun, OnEmulator, OnDevice, OnHardware };
struct Wording {
  const char *Words, *Kind;
};
constexpr std::array<Wording, 5> Wordings = {
    {{"wrong", "wrong"},
     {"not run", "not-run"},
     {"ok on an emulator", "emulator"},
     {"ok on a Vulkan device", "device"},
     {"ok on hardware", "hardware"}}};

Standing standingOf(const r::Verification &V) {
  if (V.Result != r::Verdict::Ok)
    return V.Result == r::Verdict::Wrong ? Wrong : NotRun;
  return V.RanOn == "native"               ? OnHardware
         : V.RanOn.starts_with("emulator") ? OnEmulator
                                           : OnDevice;
}

std::string methodOf(const r::Report &R) {
  std::set<std::string> Hosts;
  for (Entry E : costliestFirst(R))
    if (!E.L->Verified->Host.empty())
      Hosts.insert(E.L->Verified->Host);
  return "Each function of " + inputsOf(R) +
         " was lowered for a target, and run on made-up data beside its "
         "literal "
         "reading: the original code, one operation at a time. All memory and "
         "the "
         "result had to agree. " +
         (Hosts.empty()
              ? ""
              : "The CPU that ran it was " +
                    joined(std::vector(Hosts.begin(), Hosts.end())) + ". ") +
         "An emulator stands in for hardware that this machine lacks. Of a "
         "function that was not run, nothing is known.";
}

} // namespace

Document ofVerdicts(const r::Report &R) {
  if (R.Functions.empty())
    return withoutMatrixCode(R);
  std::map<Standing, std::vector<Row>> Groups;
  for (auto [F, Name] : zip(R.Functions, nameCells(R.Functions)))
    for (const r::Lowering &L : F.Lowerings) {
      Standing Own = standingOf(*L.Verified);
      Cell Verdict(Wordings[Own].Words);
      Verdict.Kind = Wordings[Own].Kind;
      Cell Evidence(evidence(*L.Verified));
      Evidence.Kind = "prose";
      Groups[Own].push_back({Name, Verdict, L.Target,
                             L.Cpu.empty() ? Cell::unknown() : L.Cpu,
                             Evidence});
    }
  Table All{{{"function", "verdict", "target", "lowered for", "evidence"}},
            /*TextColumns=*/5,
            /*MaySort=*/true};
  std::vector<std::string> Tally;
  for (const auto &[Own, Rows] : Groups) {
    Tally.push_back(withSeparators(Rows.size()) + " " + Wordings[Own].Words);
    append_range(All.Rows, Rows);
  }
  Document Out = start(joined(Tally), R);
  if (Groups.contains(Wrong))
    Out.Passed = false;
  append_values(Out.Summary, Paragraph{methodOf(R)}, std::move(All));
  return Out;
}

Document ofTimes(const r::Report &R) {
  if (R.Functions.empty())
    return withoutMatrixCode(R);
  Document Out = start(timeTitle(R), R);
  for (Table T : {tuningTable(R), timeTable(R)})
    if (T.Rows.size() > 1) {
      T.MaySort = true;
      Out.Summary.emplace_back(std::move(T));
    }
  for (std::string &Line : timeSummary(R))
    Out.Summary.emplace_back(Paragraph{std::move(Line)});
  for (const r::Function &F : R.Functions)
    if (std::optional<std::string> Best = winnerLine(r::winnerOf(F)))
      Out.Sections.push_back({F.title(),
                              place(F.File, F.Line),
                              /*Minor=*/true,
                              {Paragraph{*Best}, rooflineOf(F)}});
  return Out;
}

} // namespace matlens::document
