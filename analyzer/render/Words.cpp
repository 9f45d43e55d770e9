#include "analyzer/render/Words.h"

#include "analyzer/render/Speed.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
namespace r = matlens::report;

namespace matlens {

std::string label(std::string_view MetricName) {
  std::string Name(MetricName);
  replace(Name, '_', ' ');
  return Name;
}

std::string unread(const std::string &Input) {
  return Input + " could not be read, or only in part";
}

std::string place(const std::string &File, unsigned Line) {
  return Line ? File + ":" + utostr(Line) : File;
}

std::string machine(const r::Lowering &L) {
  std::string Text =
      "target " + L.Target + (L.Cpu.empty() ? "" : " on " + L.Cpu);
  // Remarks do not describe the machine, and a subgroup has no vector width.
  if (L.Triple.empty())
    return Text;
  return formatv("{0} ({1}{2})", Text,
                 L.Kernel       ? utostr(L.Kernel->SubgroupSize) + " lanes"
                 : L.VectorBits ? utostr(L.VectorBits) + "-bit vectors"
                                : "no vectors",
                 L.Layout == "row-major" ? ", row-major" : "");
}

std::string inWords(const r::Counts &C, const r::Lowering &L) {
  std::vector<std::string> Parts;
  for (const r::Metric &M : OperationMetrics)
    if (!is_contained(L.Lacks, M.Name))
      Parts.push_back(withSeparators(C.*M.Field) + " " + M.Name);
  return join(Parts, ", ");
}

std::string shapeOf(const r::Node &N) {
  return (N.RowsName.empty() ? utostr(N.Rows) : N.RowsName) + "×" +
         (N.ColumnsName.empty() ? utostr(N.Columns) : N.ColumnsName);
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

std::vector<std::string> totals(const r::Lowering &L) {
  std::vector<std::string> Lines;
  if (L.hasCounts()) {
    Lines.push_back(inWords(L.Total, L));
    if (L.Registers)
      Lines.back() += formatv("; at most {0} of {1} registers", L.PeakRegisters,
                              L.Registers);
  }
  if (L.Scalar)
    Lines.push_back("as plain loops: " + inWords(*L.Scalar, L));
  if (L.MatrixOps) {
    Lines.push_back(counted(L.MatrixOps, "matrix op"));
    if (L.UnitMacs)
      Lines.back() += formatv("; unit use {0} ({1:N} of {2:N} multiply-adds)",
                              unitUse(L), L.UsefulUnitMacs, L.UnitMacs);
    if (!L.Narrow.empty())
      Lines.back() += "; narrowed to " + L.Narrow;
  }
  if (L.IfOverlap.operations() != 0)
    Lines.push_back("only if operands overlap: " + inWords(L.IfOverlap, L));
  if (const std::optional<r::Launch> &K = L.Kernel) {
    Lines.push_back(formatv(
        "kernel {0} for {1}: one workgroup of {2} lanes{3}{4}", K->Entry,
        K->Api, K->SubgroupSize, K->Extensions.empty() ? "" : ", with ",
        join(K->Extensions, ", ")));
    for (const r::UnitShape &S : K->Shapes)
      Lines.push_back(formatv("the device has to list the {0} multiply "
                              "{1}x{2}x{3}",
                              S.Type, S.M, S.N, S.K));
  }
  append_range(Lines, speedLines(L));
  return Lines;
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
  return formatv(
      "{0}{1}, {2}, {3}", counted(V.Cases, "case"),
      V.Reference.empty() ? "" : " against the original compiled natively",
      V.RanOn, Error);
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

bool haveOneMachine(std::span<const Entry> Entries) {
  return all_equal(map_range(Entries, [](Entry E) { return machine(*E.L); }));
}

std::string titleOf(std::span<const Entry> Entries) {
  return "Operations in one call" +
         (haveOneMachine(Entries) ? ", " + machine(*Entries[0].L) : "");
}

std::string titleOf(const r::Expression &E) {
  return E.Where.Line
             ? formatv("line {0}:{1}", E.Where.Line, E.Where.Column).str()
             : "expression";
}

std::string inputsOf(const r::Report &R) {
  return R.Inputs.size() > 3 ? counted(R.Inputs.size(), "file")
                             : join(R.Inputs, ", ");
}

std::string verdict(const r::Report &R) {
  std::map<r::Verdict, unsigned> Tally;
  for (const r::Function &F : R.Functions)
    for (const r::Lowering &L : F.Lowerings)
      ++Tally[L.Verified->Result];
  return formatv("{0} ok, {1} wrong, {2} not run", Tally[r::Verdict::Ok],
                 Tally[r::Verdict::Wrong], Tally[r::Verdict::NotRun]);
}

std::string tally(const r::Diff &D) {
  std::map<r::Trend, size_t> Tally;
  for (const r::Change &C : D.Changes)
    ++Tally[C.Is];
  std::vector<std::string> Parts;
  if (!D.Failed.empty())
    Parts.push_back(counted(D.Failed.size(), "input") + " failed");
  for (auto [Is, Count] : Tally)
    Parts.push_back(formatv("{0:N} {1}", Count, nameOf(Is)));
  return Parts.empty() ? "no matrix code" : join(Parts, ", ");
}

std::string verdict(const r::Diff &D) {
  return (D.Result == r::Outcome::Pass   ? "Passed: "
          : D.Result == r::Outcome::Fail ? "Failed: "
                                         : "Incomplete: ") +
         tally(D);
}

} // namespace matlens
