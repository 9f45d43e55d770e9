#include "analyzer/render/Speed.h"

#include "analyzer/report/Roofline.h"
#include "analyzer/report/Winner.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <cmath>

using namespace llvm;
namespace r = matlens::report;

namespace matlens {
namespace {

/// A choice that is no slower than this beside the best is as good.
constexpr double CloseEnough = 1.05;

bool ran(const r::Lowering &L) { return L.Timed && L.Timed->ran(); }

/// Of the estimate, as a share of the measured cycles.
std::optional<double> errorOf(const r::Lowering &L) {
  if (!ran(L) || !L.Timed->ranAll() || !L.Estimated || !L.Estimated->Cycles)
    return std::nullopt;
  return *L.Estimated->Cycles / L.Timed->cycles() - 1;
}

std::optional<std::string> describeErrors(const r::Report &R) {
  std::vector<double> Errors;
  std::string Model;
  for (Entry E : costliestFirst(R))
    if (std::optional<double> Error = errorOf(*E.L)) {
      Errors.push_back(std::abs(*Error));
      Model = E.L->Estimated->Model;
    }
  if (Errors.empty())
    return std::nullopt;
  sort(Errors);
  return formatv("The estimates are from {0}. Over {1}, their median error is "
                 "{2:P1}, and nine in ten are within {3:P1}.",
                 Model, counted(Errors.size(), "lowering"),
                 Errors[Errors.size() / 2], Errors[Errors.size() * 9 / 10]);
}

std::optional<std::string> describeAuto(const r::Report &R) {
  unsigned Contests = 0, Close = 0;
  for (const r::Function &F : R.Functions) {
    auto Auto = std::ranges::find(F.Lowerings, "auto", &r::Lowering::Target);
    std::optional<r::Winner> Best = r::winnerOf(F);
    if (!Best || Auto == F.Lowerings.end() || !ran(*Auto))
      continue;
    ++Contests;
    Close += Auto->Timed->cycles() <= Best->Cycles * CloseEnough;
  }
  if (Contests == 0)
    return std::nullopt;
  return formatv("auto is within 5% of the fastest target in {0:N} of {1}.",
                 Close, counted(Contests, "function"));
}

std::optional<std::string> describeTuning(const r::Report &R) {
  unsigned Products = 0, Close = 0;
  for (const r::Function &F : R.Functions)
    for (const r::Tuned &T : F.Tuning) {
      ++Products;
      Close += T.OldNanoseconds <= T.NewNanoseconds * CloseEnough;
    }
  if (Products == 0)
    return std::nullopt;
  return formatv("Untuned, auto is within 5% of the fastest tile in {0:N} of "
                 "{1}.",
                 Close, counted(Products, "product"));
}

} // namespace

std::string inCycles(double Cycles) {
  return Cycles < 100 ? formatv("{0:F1}", Cycles).str()
                      : withSeparators(uint64_t(std::min(Cycles + 0.5, 1e19)));
}

std::string estimatedCycles(const r::Lowering &L) {
  return L.Estimated && L.Estimated->Cycles ? inCycles(*L.Estimated->Cycles)
                                            : "-";
}

std::string inSeconds(double Nanoseconds) {
  static constexpr std::array Units = {"ns", "µs", "ms", "s"};
  size_t Unit = 0;
  double Value = Nanoseconds;
  for (; Value >= 999.5 && Unit + 1 < Units.size(); ++Unit)
    Value /= 1000;
  return formatv(Value < 9.995   ? "{0:F2} {1}"
                 : Value < 99.95 ? "{0:F1} {1}"
                                 : "{0:F0} {1}",
                 Value, Units[Unit]);
}

std::string shareOfRoof(const r::Lowering &L) {
  std::optional<r::RooflinePoint> At = r::rooflinePoint(L);
  return At ? formatv("{0:P0} of {1}", At->MacsPerCycle / At->Roof,
                      At->MemoryBound ? "memory" : "compute")
                  .str()
            : "-";
}

std::vector<std::string> speedLines(const r::Lowering &L) {
  std::vector<std::string> Lines;
  if (const std::optional<r::Estimate> &E = L.Estimated) {
    Lines.push_back(formatv(
        "as machine code: {0}, {1}, {2}; {3:N} bytes of code, {4:N} of stack",
        counted(E->Instructions, "instruction"), counted(E->Spills, "spill"),
        counted(E->LibraryCalls, "library call"), E->CodeBytes, E->StackBytes));
    Lines.push_back(E->Cycles ? "estimated: " + inCycles(*E->Cycles) +
                                    " cycles, by " + E->Model
                              : "no cycles: " + E->Model);
    if (E->Cycles && E->LibraryCalls)
      Lines.back() += ", without the library calls";
  }
  if (ran(L))
    Lines.push_back(formatv("measured: {0}, or {1} cycles, on {2}",
                            inSeconds(L.Timed->Nanoseconds),
                            inCycles(L.Timed->cycles()), L.Timed->Host));
  if (std::optional<r::RooflinePoint> At = r::rooflinePoint(L))
    Lines.push_back(formatv("roofline: {0:F2} multiply-adds a byte, and {1:F1} "
                            "a cycle where {2} allows {3:F1}",
                            At->MacsPerByte, At->MacsPerCycle,
                            At->MemoryBound ? "memory" : "compute", At->Roof));
  return Lines;
}

std::optional<std::string> winnerLine(const r::Function &F) {
  std::optional<r::Winner> Best = r::winnerOf(F);
  if (!Best)
    return std::nullopt;
  return formatv("fastest on {0}, {1}: {2} with {3} cycles{4}", Best->Cpu,
                 Best->Measured ? "as measured" : "by the model",
                 join(Best->Targets, " and "), inCycles(Best->Cycles),
                 Best->Next.empty() ? ""
                                    : "; next " + Best->Next + " with " +
                                          inCycles(Best->NextCycles));
}

std::string inWords(const r::Advice &A) {
  return A.Change + ": " + A.Gain +
         (A.AltersRounding ? "; this alters the rounding" : "");
}

std::vector<Note> adviceNotes(const r::Lowering &L) {
  std::vector<Note> Notes;
  if (!L.Advised)
    return Notes;
  for (const r::Advice &A : *L.Advised)
    Notes.push_back(
        {"advice",
         (A.Where.Line ? "line " + utostr(A.Where.Line) + ": " : "") +
             inWords(A),
         A.Where});
  if (Notes.empty())
    Notes.push_back({"advice", "none of the changes that were tried pays"});
  return Notes;
}

Table timeTable(const r::Report &R) {
  Table Out{{{"function", "target", "time", "spread", "cycles", "estimate",
              "error", "macs/cycle", "spills", "code bytes"}},
            /*TextColumns=*/2};
  for (const r::Function &F : R.Functions) {
    std::optional<r::Winner> Best = r::winnerOf(F);
    for (const r::Lowering &L : F.Lowerings) {
      bool Wins = Best && is_contained(Best->Targets, L.Target);
      Row &Cells =
          Out.Rows.emplace_back(Row{F.Name, L.Target + (Wins ? " *" : "")});
      if (ran(L))
        append_values(Cells, inSeconds(L.Timed->Nanoseconds),
                      formatv("+{0:P1}", L.Timed->spread()),
                      inCycles(L.Timed->cycles()));
      else
        append_values(Cells, "not run", "-", "-");
      const std::optional<r::Estimate> &E = L.Estimated;
      std::optional<double> Error = errorOf(L);
      append_values(
          Cells, estimatedCycles(L),
          Error ? formatv("{0}{1:P0}", *Error < 0 ? "" : "+", *Error).str()
                : "-",
          ran(L) && L.Timed->ranAll() && L.Total.Macs
              ? formatv("{0:F1}", double(L.Total.Macs) / L.Timed->cycles())
                    .str()
              : "-",
          E ? withSeparators(E->Spills) : "-",
          E ? withSeparators(E->CodeBytes) : "-");
    }
  }
  return Out;
}

Table tuningTable(const r::Report &R) {
  Table Out{{{"function", "product", "choice", "tried", "before", "after"}},
            /*TextColumns=*/3};
  for (const r::Function &F : R.Functions)
    for (const r::Tuned &T : F.Tuning)
      Out.Rows.push_back({F.Name, T.Product,
                          T.Choice.empty() ? "as planned" : T.Choice,
                          utostr(T.Tried), inSeconds(T.OldNanoseconds),
                          inSeconds(T.NewNanoseconds)});
  return Out;
}

std::string timeTitle(const r::Report &R) {
  for (Entry E : costliestFirst(R))
    if (ran(*E.L))
      return formatv("One call of code for {0}, measured on {1} at {2:F2} GHz",
                     E.L->Cpu, E.L->Timed->Host, E.L->Timed->Gigahertz);
  return "Nothing was timed";
}

std::vector<std::string> timeSummary(const r::Report &R) {
  std::vector<std::string> Lines{
      "* marks the fastest. A time is the fifth percentile of its samples; the "
      "spread leads to their median."};
  for (const r::Function &F : R.Functions)
    for (const r::Lowering &L : F.Lowerings)
      if (L.Timed && L.isDeclined())
        Lines.push_back(F.Name + ", target " + L.Target +
                        " declined: " + L.Timed->Reason);
      else if (ran(L) && !L.Timed->ranAll())
        Lines.push_back(F.Name + ", target " + L.Target + " has no rate: " +
                        L.Timed->DidNotRun + " never ran in the timed call");
  for (const auto &Line :
       {describeErrors(R), describeAuto(R), describeTuning(R)})
    if (Line)
      Lines.push_back(*Line);
  return Lines;
}

} // namespace matlens
