#include "analyzer/render/Words.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
namespace r = matlens::report;

namespace matlens {

std::string label(std::string_view MetricName) {
  std::string Name(MetricName);
  replace(Name, '_', ' ');
  return Name;
}

std::string counted(size_t Count, const std::string &Noun) {
  return withSeparators(Count) + " " + Noun + (Count == 1 ? "" : "s");
}

std::string place(const std::string &File, unsigned Line) {
  return Line ? File + ":" + utostr(Line) : File;
}

std::string machine(const r::Lowering &L) {
  std::string Text = "target " + L.Target + (L.Cpu.empty() ? "" : " on " + L.Cpu);
  // Remarks do not describe the machine, and a subgroup has no vector width.
  if (L.Triple.empty())
    return Text;
  return formatv("{0} ({1}{2})", Text,
                 L.Kernel       ? utostr(L.Kernel->SubgroupSize) + " lanes"
                 : L.VectorBits ? utostr(L.VectorBits) + "-bit vectors"
                                : "no vectors",
                 L.Layout == "row-major" ? ", row-major" : "");
}

std::string inWords(const r::Counts &C) {
  return formatv("{0:N} loads, {1:N} stores, {2:N} compute, {3:N} shuffles",
                 C.Loads, C.Stores, C.Compute, C.Shuffles);
}

std::string figure(const r::Lowering &L, const r::Metric &M) {
  return !L.hasCounts() || is_contained(L.Lacks, M.Name)
             ? "-"
             : withSeparators(L.Total.*M.Field);
}

std::string unitUse(const r::Lowering &L) {
  if (L.UnitMacs == 0)
    return "-";
  double Share = double(L.UsefulUnitMacs) / double(L.UnitMacs);
  // Rounding must not claim that there is no padding, or nothing else.
  return L.UsefulUnitMacs == L.UnitMacs
             ? "100%"
             : formatv("{0:P1}", std::clamp(Share, 0.001, 0.999)).str();
}

std::string verdictName(const r::Verification &V) {
  return V.Result == r::Verdict::Ok      ? "ok"
         : V.Result == r::Verdict::Wrong ? "wrong"
                                         : "not-run";
}

std::string evidence(const r::Verification &V) {
  if (V.Result != r::Verdict::Ok)
    return V.Reason;
  std::string Error =
      V.LargestError
          ? formatv("largest error {0:E1}, at most {1:P0} of its bound",
                    *V.LargestError, V.ShareOfBound.value_or(0))
                .str()
          : "bit-identical";
  return formatv("{0} cases, {1}, {2}", V.Cases, V.RanOn, Error);
}

std::vector<Note> caveats(const r::Lowering &L) {
  std::vector<Note> Notes;
  Notes.reserve(L.Warnings.size() + L.Assumed.size());
  for (const std::string &Warning : L.Warnings)
    Notes.push_back({"warning", Warning});
  for (const std::string &Assumption : L.Assumed)
    Notes.push_back({"assumed", Assumption});
  return Notes;
}

std::vector<Note> decisions(const r::Lowering &L) {
  std::vector<Note> Notes;
  Notes.reserve(L.Decisions.size());
  for (const r::Decision &D : L.Decisions)
    Notes.push_back(
        {D.Taken ? "taken" : "declined",
         (D.Where.Line ? "line " + utostr(D.Where.Line) + ": " : "") + D.Reason,
         D.Where});
  return Notes;
}

std::vector<Entry> costliestFirst(const r::Report &R) {
  std::multimap<uint64_t, Entry, std::greater<>> ByCost;
  for (const r::Function &F : R.Functions)
    for (const r::Lowering &L : F.Lowerings)
      ByCost.insert({L.Total.operations(), {&F, &L}});
  auto InOrder = make_second_range(ByCost);
  return {InOrder.begin(), InOrder.end()};
}

namespace {

/// Says each sentence once, with the targets that it holds for.
class Footnotes {
public:
  void add(const std::string &Target, const std::string &Text) {
    auto [Entry, IsNew] = Index.try_emplace(Text, Notes.size());
    if (IsNew)
      Notes.push_back({Text, {}});
    std::vector<std::string> &Targets = Notes[Entry->second].second;
    if (!is_contained(Targets, Target))
      Targets.push_back(Target);
  }

  void addAbout(const r::Lowering &L, const std::string &Heading) {
    if (L.isDeclined())
      return add(Heading, "declined: " + L.whyDeclined());
    for (const r::Decision &D : L.Decisions)
      if (D.Kind == "unit" && !D.Taken && L.Status == "partial")
        add(Heading, formatv("declined the product at line {0}: {1}",
                             D.Where.Line, D.Reason));
    for (const Note &N : caveats(L))
      add(Heading, N.Kind + ": " + N.Text);
  }

  void appendTo(std::vector<std::string> &Lines) const {
    for (const auto &[Text, Targets] : Notes)
      Lines.push_back(join(Targets, ", ") + " " + Text);
  }

private:
  StringMap<size_t> Index;
  std::vector<std::pair<std::string, std::vector<std::string>>> Notes;
};

} // namespace

Comparison comparison(const r::Function &F) {
  Comparison Out{.Rows = {{""}}};
  Footnotes Notes;
  for (const r::Lowering &Own : F.Lowerings) {
    const r::Lowering &L = Own.IfNarrowed.empty() ? Own : Own.IfNarrowed[0];
    std::string Heading = Own.Target + (&L == &Own ? "" : "*");
    Out.Rows[0].push_back(Heading);
    Out.Columns.push_back(L.isDeclined() ? nullptr : &L);
    if (&L != &Own)
      Notes.add(Heading, "only with --narrow " + L.Narrow +
                             ", which lowers the precision");
    Notes.addAbout(L, Heading);
  }

  auto AddRow = [&](const std::string &Name, auto CellOf,
                    const char *IfDeclined = "-") {
    Row Cells{Name};
    for (const r::Lowering *L : Out.Columns)
      Cells.push_back(L ? CellOf(*L) : IfDeclined);
    if (any_of(drop_begin(Cells), [](StringRef Cell) { return Cell != "-"; }))
      Out.Rows.push_back(std::move(Cells));
  };
  using Text = std::string;
  AddRow(
      "costed on",
      [](const r::Lowering &L) { return L.Cpu.empty() ? "-" : L.Cpu; },
      "declined");
  AddRow("width", [](const r::Lowering &L) -> Text {
    return L.Kernel       ? utostr(L.Kernel->SubgroupSize) + " lanes"
           : L.VectorBits ? utostr(L.VectorBits) + " bits"
                          : "-";
  });
  for (const r::Metric &M : r::Metrics)
    AddRow(label(M.Name), [&](const r::Lowering &L) { return figure(L, M); });
  AddRow("matrix ops", [](const r::Lowering &L) -> Text {
    return L.MatrixOps ? withSeparators(L.MatrixOps) : "-";
  });
  AddRow("unit use", unitUse);
  AddRow("verified", [](const r::Lowering &L) -> Text {
    return L.Verified ? verdictName(*L.Verified) : "-";
  });

  for (const r::Lowering *L : Out.Columns)
    if (L && L->Scalar && Out.Notes.empty())
      Out.Notes.push_back(formatv(
          "as plain loops: {0}; {1:N} bytes loaded, {2:N} stored",
          inWords(*L->Scalar), L->Scalar->BytesLoaded, L->Scalar->BytesStored));
  Notes.appendTo(Out.Notes);
  return Out;
}

std::string verdict(const r::Diff &D) {
  std::map<r::Trend, size_t> Tally;
  for (const r::Change &C : D.Changes)
    ++Tally[C.Is];
  std::vector<std::string> Parts;
  if (!D.Failed.empty())
    Parts.push_back(counted(D.Failed.size(), "input") + " failed");
  for (auto [Is, Count] : Tally)
    Parts.push_back(formatv("{0:N} {1}", Count, nameOf(Is)));
  return (D.Result == r::Outcome::Pass   ? "Passed: "
          : D.Result == r::Outcome::Fail ? "Failed: "
                                         : "Incomplete: ") +
         (Parts.empty() ? "no matrix code" : join(Parts, ", "));
}

std::string figure(const r::Change &C, std::string_view MetricName) {
  auto F = std::ranges::find(C.Figures, MetricName, &r::Figure::Metric);
  if (F == C.Figures.end())
    return "-";
  if (F->Old && F->New && F->Old != F->New)
    return withSeparators(*F->Old) + " → " + withSeparators(*F->New);
  return withSeparators(F->New ? *F->New : F->Old.value_or(0));
}

std::vector<std::string> metricsToShow(const r::Diff &D) {
  StringSet<> Wanted;
  for (const r::Change &C : D.Changes) {
    for (const r::Finding &F : C.Findings)
      Wanted.insert(F.Metric);
    for (const r::Figure &F : C.Figures)
      if (C.Is != r::Trend::Unchanged && F.Old && F.New && F.Old != F.New)
        Wanted.insert(F.Metric);
  }
  std::vector<std::string> Names;
  for (const r::Gauge &G : r::gauges())
    if (G.AlwaysWatched || Wanted.contains(G.Name))
      Names.push_back(G.Name);
  return Names;
}

} // namespace matlens
