#include "analyzer/render/Remarks.h"

#include "analyzer/report/gate/Summary.h"
#include "analyzer/report/tables/Words.h"
#include "analyzer/support/Strings.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Remarks/Remark.h"
#include "llvm/Remarks/RemarkSerializer.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
namespace r = matlens::report;

namespace matlens {
namespace {

using Arguments = std::vector<Remark::Argument>;

void addText(Arguments &To, std::string Text) {
  To.push_back({"String", std::move(Text)});
}

void addCount(Arguments &To, std::string Key, uint64_t Count,
              std::string After) {
  To.push_back({std::move(Key), utostr(Count)});
  addText(To, std::move(After));
}

void addCounts(Arguments &To, const std::string &Prefix, const r::Counts &C,
               size_t Skip = 0) {
  for (const r::Metric &M : drop_begin(r::Metrics, Skip))
    To.push_back({remarkKey(Prefix, M), utostr(C.*M.Field)});
}

/// Each remark has only its own subprogram's operations, so remarks add up.
Remark describePart(const r::Lowering &L, const r::Expression &E,
                    const r::Part &P) {
  Remark Out{.Name = LoweredRemarkName, .Where = P.Where};
  addText(Out.Message, "Lowered with ");
  addCount(Out.Message, "NumStores", P.Self.Stores, " stores, ");
  addCount(Out.Message, "NumLoads", P.Self.Loads, " loads, ");
  addCount(Out.Message, "NumComputeOps", P.Self.Compute, " compute ops, ");
  addCount(Out.Message, "NumExposedTransposes", P.ExposedTransposes,
           " exposed transposes");
  const r::Subprogram &Own = L.Subprograms[P.Subprogram];
  if (!Own.Parent && E.Shared.operations() != 0) {
    addText(Out.Message, ",\nadditionally ");
    addCount(Out.Message, "NumStores", E.Shared.Stores, " stores, ");
    addCount(Out.Message, "NumLoads", E.Shared.Loads, " loads, ");
    addCount(Out.Message, "NumFPOps", E.Shared.Compute, " compute ops");
    addText(Out.Message, " are shared with other expressions");
  }
  addText(Out.Message,
          Own.Parent ? formatv("\ninlined into the expression at line {0} "
                               "column {1}",
                               E.Where.Line, E.Where.Column)
                           .str()
                     : "\n" + E.Text);

  Out.Extra = {{"Target", L.Target}, {"Cpu", L.Cpu}, {"Subprogram", Own.Name}};
  addCounts(Out.Extra, "Num", P.Self, /*Skip=*/3);
  addCounts(Out.Extra, "Inclusive", P.Inclusive);
  if (!Own.Parent) {
    addCounts(Out.Extra, "Function", L.Total);
    addCounts(Out.Extra, "Shared", E.Shared);
  }
  return Out;
}

void describeFunction(const r::Lowering &L, Arguments &To) {
  To.push_back({FunctionLineKey, utostr(L.Subprograms[0].Where.Line)});
  To.push_back({"FunctionMatrixOps", utostr(L.MatrixOps)});
  To.push_back({"FunctionPeakRegisters", utostr(L.PeakRegisters)});
  To.push_back({"Status", std::string(nameOf(L.Is))});
  for (const r::Assumption &A : L.Assumed)
    To.push_back({"Assumed", A.sentence()});
  for (auto [Key, Values] :
       {std::pair("Warning", &L.Warnings), {"Lacks", &L.Lacks}})
    for (const std::string &Value : *Values)
      To.push_back({Key, Value});
}

Remark describeWhole(const r::Lowering &L) {
  Remark Out{.Pass = "matlens",
             .Name = "whole",
             .Where = L.AllWork->Subprograms[0].Where};
  addText(Out.Message, totals(L)[0]);
  Out.Extra = {{"Target", L.Target}, {"Cpu", L.Cpu}};
  for (const r::WorkMetric &M : r::WorkMetrics)
    Out.Extra.push_back({"Whole" + convertToCamelFromSnakeCase(
                                       M.Name, /*capitalizeFirst=*/true),
                         utostr(L.AllWork->Total.*M.Field)});
  for (const r::Assumption &A : L.Assumed)
    Out.Extra.push_back({A.leavesOutWork() ? "NotCounted" : "Assumed",
                         A.leavesOutWork() ? A.subject() : A.sentence()});
  return Out;
}

} // namespace

std::vector<Remark> toRemarks(const r::Lowering &L) {
  std::vector<Remark> Remarks;
  std::vector<size_t> FirstRecords;
  for (const r::Expression &E : L.Expressions) {
    FirstRecords.push_back(Remarks.size());
    for (const r::Part &P : E.Parts)
      Remarks.push_back(describePart(L, E, P));
  }
  if (!Remarks.empty())
    describeFunction(L, Remarks[0].Extra);
  // The gate needs what was taken, but -Rpass would drown in it.
  for (auto [D, Owner] : zip(L.Decisions, r::expressionsOfDecisions(L)))
    if (D.Taken && !Remarks.empty())
      Remarks[FirstRecords[Owner.value_or(0)]].Extra.push_back(
          {"Taken", std::string(nameOf(D.Kind)) + ": " + D.reason()});
  for (const r::Decision &D : L.Decisions)
    if (!D.Taken)
      Remarks.push_back({.Missed = true,
                         .Name = "matrix-" + std::string(nameOf(D.Kind)),
                         .Where = D.Where,
                         .Message = {{"Reason", D.reason()}},
                         .Extra = {{"Target", L.Target}}});
  if (L.AllWork)
    Remarks.push_back(describeWhole(L));
  return Remarks;
}

/// LLVM writes text of several lines as a block, in which YAML has no way to
/// spell a control character.
static void makeFitForBlocks(Arguments &All) {
  for (Remark::Argument &A : All)
    if (StringRef(A.Value).contains('\n'))
      A.Value = join(map_range(split(A.Value, '\n'), printable), "\n");
}

void printRemarks(const r::Report &R, remarks::Format Format, raw_ostream &OS) {
  auto Serializer = cantFail(remarks::createRemarkSerializer(Format, OS));
  for (const r::Function &F : R.Functions)
    for (const r::Lowering &L : F.Lowerings)
      for (Remark &Own : toRemarks(L)) {
        makeFitForBlocks(Own.Message);
        remarks::Remark Record;
        Record.RemarkType =
            Own.Missed ? remarks::Type::Missed : remarks::Type::Passed;
        Record.PassName = Own.Pass;
        Record.RemarkName = Own.Name;
        Record.FunctionName = F.Symbol;
        if (Own.Where.Line != 0)
          Record.Loc = {Own.Where.File, Own.Where.Line, Own.Where.Column};
        for (const auto &[Key, Value] :
             concat<const Remark::Argument>(Own.Message, Own.Extra))
          Record.Args.emplace_back(Key, Value);
        Serializer->emit(Record);
      }
  Serializer->finalize();
}

} // namespace matlens
