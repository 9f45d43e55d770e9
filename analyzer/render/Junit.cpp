#include "analyzer/render/Junit.h"

#include "analyzer/render/Markup.h"
#include "analyzer/report/tables/Words.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
namespace r = matlens::report;

namespace matlens {
namespace {

struct Case {
  std::string File, Name;
  /// "failure", "error" or "skipped"; empty for a pass.
  StringRef Outcome;
  std::string Message, Details;
};

/// CI systems show cases of one name as one.
std::string nameOf(const std::string &Function, const r::RowKey &Key) {
  return titleOf(Function, Key) + " [" + Key.Target +
         (Key.Cpu.empty() ? "" : " on " + Key.Cpu) +
         (Key.Sizes.empty() ? "" : ", " + Key.Sizes) + "]";
}

void print(std::vector<Case> Cases, ArrayRef<std::string> Failed,
           raw_ostream &OS) {
  for (const std::string &Input : Failed)
    Cases.push_back({Input, "input", "error", unread(Input)});
  auto Count = [&](StringRef Outcome) {
    return std::ranges::count(Cases, Outcome, &Case::Outcome);
  };
  std::string Totals =
      formatv(R"(name="matlens" tests="{0}" failures="{1}" errors="{2}")",
              Cases.size(), Count("failure"), Count("error"));
  OS << "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
     << formatv("<testsuites {0}>\n <testsuite {0} skipped=\"{1}\">\n", Totals,
                Count("skipped"));
  for (const Case &C : Cases) {
    OS << formatv(R"(  <testcase classname="{0}" name="{1}" file="{0}">)",
                  escapeMarkup(C.File), escapeMarkup(C.Name));
    if (C.Outcome.empty())
      OS << "<system-out>" << escapeMarkupLines(C.Details) << "</system-out>";
    else
      OS << formatv(R"(<{0} message="{1}">{2}</{0}>)", C.Outcome,
                    escapeMarkup(C.Message), escapeMarkupLines(C.Details));
    OS << "</testcase>\n";
  }
  OS << " </testsuite>\n</testsuites>\n";
}

} // namespace

void printJunit(const r::Report &R, raw_ostream &OS) {
  std::vector<Case> Cases;
  for (const r::Function &F : R.Functions)
    for (const r::Lowering &L : F.Lowerings) {
      Case &C = Cases.emplace_back(Case{F.File, nameOf(F.Name, keyOf(F, L)), "",
                                        "", join(totals(L), "\n")});
      if (L.isDeclined()) {
        C.Outcome = L.hasFailed() ? "error" : "skipped";
        C.Message = L.whyDeclined();
      } else if (L.Verified && L.Verified->Result != r::Verdict::Ok) {
        C.Outcome =
            L.Verified->Result == r::Verdict::Wrong ? "failure" : "error";
        C.Message = L.Verified->Reason;
      }
    }
  print(std::move(Cases), R.Failed, OS);
}

void printJunit(const r::Diff &D, raw_ostream &OS) {
  std::vector<Case> Cases;
  for (const r::Change &Change : D.Changes) {
    Case &C = Cases.emplace_back(
        Case{Change.File, nameOf(Change.Name, Change.key())});
    if (!Change.fails()) {
      C.Details = r::nameOf(Change.Is);
      continue;
    }
    C.Outcome = "failure";
    C.Message = Change.Findings.empty() ? sharedFindings(Change)
                                        : Change.Findings[0].Message;
    for (const r::Finding &F : Change.Findings)
      C.Details += place(F.Where.File, F.Where.Line) + ": " + F.Message + "\n" +
                   F.Expression + (F.Expression.empty() ? "" : "\n");
    C.Details += sharedFindings(Change);
  }
  for (auto [Number, Problem] : enumerate(D.Errors))
    Cases.push_back({D.Old, "gate " + utostr(Number + 1), "error", Problem});
  print(std::move(Cases), D.Failed, OS);
}

} // namespace matlens
