#include "analyzer/input/remarks/Rebuild.h"

#include "analyzer/input/remarks/Levels.h"
#include "analyzer/input/remarks/RemarkFile.h"
#include "analyzer/report/Merge.h"
#include "analyzer/report/RemarkKeys.h"
#include "lowering/support/Demangle.h"
#include "lowering/support/Options.h"

#include "llvm/ADT/EquivalenceClasses.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/llvm-config.h"

using namespace llvm;
namespace r = matlens::report;

namespace matlens {
namespace {

/// The arguments of one record.
class Fields {
public:
  explicit Fields(ArrayRef<remarks::Argument> All) : All(All) {}

  std::optional<StringRef> find(StringRef Key) const {
    const auto *Found = std::ranges::find(All, Key, &remarks::Argument::Key);
    return Found == All.end() ? std::nullopt : std::optional(Found->Val);
  }
  std::string text(StringRef Key) const { return find(Key).value_or("").str(); }
  uint64_t number(StringRef Key) const {
    uint64_t Value = 0;
    return find(Key).value_or("").getAsInteger(10, Value) ? 0 : Value;
  }
  std::vector<std::string> each(StringRef Key) const {
    std::vector<std::string> Values;
    for (const remarks::Argument &A : All)
      if (A.Key == Key)
        Values.push_back(A.Val.str());
    return Values;
  }
  r::Counts counts(const std::string &Prefix) const {
    r::Counts C;
    for (const r::Metric &M : r::Metrics)
      C.*M.Field = number(remarkKey(Prefix, M));
    return C;
  }

  /// The shared counts repeat the keys of the expression's own.
  r::Counts shared() const {
    Fields Rest(All.drop_until([](const remarks::Argument &A) {
      return A.Val.contains("additionally");
    }));
    return {Rest.number("NumLoads"), Rest.number("NumStores"),
            Rest.number("NumFPOps")};
  }
  std::string tree() const {
    for (const remarks::Argument &A : reverse(All))
      if (A.Key == "String" && A.Val.starts_with('\n'))
        return A.Val.trim().str();
    return "";
  }

private:
  ArrayRef<remarks::Argument> All;
};

/// Each expression lists all that it shares, so those that name each other
/// count their largest share once.
r::Counts sumShared(ArrayRef<r::Expression> All) {
  using Place = std::pair<unsigned, unsigned>;
  auto PlaceOf = [](const r::Expression &E) {
    return Place(E.Where.Line, E.Where.Column);
  };
  DenseSet<Place> Roots(from_range, map_range(All, PlaceOf));
  EquivalenceClasses<Place> Sharing;
  for (const r::Expression &E : All) {
    Sharing.insert(PlaceOf(E));
    for (StringRef Rest : drop_begin(split(E.Text, "remark at line "))) {
      Place Other;
      if (!Rest.consumeInteger(10, Other.first) &&
          Rest.consume_front(" column ") &&
          !Rest.consumeInteger(10, Other.second))
        // The place of an inlined root is that of its innermost level.
        Sharing.unionSets(PlaceOf(E), Roots.contains(Other) ? Other : Place());
    }
  }
  std::map<Place, r::Counts> Largest;
  for (const r::Expression &E : All) {
    r::Counts &Own = Largest[Sharing.getLeaderValue(PlaceOf(E))];
    for (const r::Metric &M : r::Metrics)
      Own.*M.Field = std::max(Own.*M.Field, E.Shared.*M.Field);
  }
  r::Counts Sum;
  for (const r::Counts &Own : make_second_range(Largest))
    Sum += Own;
  return Sum;
}

void addDecision(r::Lowering &L, r::Decision D, StringRef Sentence) {
  D.setReason(Sentence);
  L.Decisions.push_back(std::move(D));
}

void assume(r::Lowering &L, const std::string &Sentence) {
  L.Assumed.push_back({.Name = Sentence});
}

class Rebuilder {
public:
  void add(const remarks::Remark &R) {
    Inlining.learnFrom(R);
    bool Continues = std::exchange(InRun, R.PassName == RemarkPassName);
    if (!InRun)
      return;
    Fields Own(R.Args);
    r::Location Where;
    if (R.Loc)
      Where = {R.Loc->SourceFilePath.str(), R.Loc->SourceLine,
               R.Loc->SourceColumn};
    // The records of one function stand together. If it comes again, that is
    // another copy of it.
    std::string Target = Own.find("Target").value_or(StockTarget).str();
    if (!Continues || Own.find(FunctionLineKey) ||
        Functions.back().Symbol != R.FunctionName ||
        Functions.back().Lowerings[0].Target != Target)
      Functions.push_back({.Name = demangled(R.FunctionName),
                           .Symbol = R.FunctionName.str(),
                           .File = Where.File,
                           .Line = Where.Line,
                           .Lowerings = {{.Target = Target}}});

    r::Lowering &L = Functions.back().Lowerings[0];
    if (StringRef Kind = R.RemarkName;
        R.RemarkType == remarks::Type::Missed && Kind.consume_front("matrix-"))
      addDecision(L, {decisionKindOf(Kind), false, "", Where},
                  Own.text("Reason"));
    else if (Own.find("FunctionLoads"))
      addOurs(Own, Where, Functions.back());
    else if (!Own.find("Target") && R.RemarkName == LoweredRemarkName)
      addStock(Own, Where, L);
  }

  r::Report finish(const std::string &Name) {
    r::Report Out{MATLENS_VERSION, LLVM_VERSION_STRING, {Name}};
    for (r::Function &F : Functions) {
      r::Lowering &L = F.Lowerings[0];
      if (L.Expressions.empty() && L.Decisions.empty())
        continue;
      if (L.Expressions.empty())
        L.Is = r::Status::Declined;
      else if (!HasTotals.contains(&F - Functions.data()))
        sumStock(F);
      L.Subprograms = {{F.Name, {F.File, F.Line}, {}, L.Total, L.Total}};
      for (r::Expression &E : L.Expressions)
        E.Parts = {{0, E.Where, E.Own, E.Own}};
      // Code without debug info is nowhere but in this file.
      if (F.File.empty())
        F.File = Name;
      Out.Functions.push_back(std::move(F));
    }
    return r::merge({std::move(Out)});
  }

private:
  /// An expression's first record has its counts with all that was inlined.
  void addOurs(const Fields &Own, const r::Location &Where, r::Function &F) {
    r::Lowering &L = F.Lowerings[0];
    if (Own.find(FunctionLineKey)) {
      F.Line = Own.number(FunctionLineKey);
      L.Cpu = Own.text("Cpu");
      L.Total = Own.counts("Function");
      L.MatrixOps = Own.number("FunctionMatrixOps");
      L.PeakRegisters = Own.number("FunctionPeakRegisters");
      for (const std::string &Sentence : Own.each("Assumed"))
        assume(L, Sentence);
      L.Warnings = Own.each("Warning");
      L.Lacks = Own.each("Lacks");
      L.Is = lookUp(r::StatusNames, Own.text("Status"))
                 .value_or(r::Status::Lowered);
      HasTotals.insert(Functions.size() - 1);
    }
    L.ExposedTransposes += Own.number("NumExposedTransposes");
    L.Expressions.push_back(
        {0, Where, Own.tree(), Own.counts("Inclusive"), Own.counts("Shared")});
    for (const std::string &Decision : Own.each("Taken")) {
      auto [Kind, Reason] = StringRef(Decision).split(": ");
      addDecision(L, {decisionKindOf(Kind), true, "", Where}, Reason);
    }
  }

  static void addStock(const Fields &Own, const r::Location &Where,
                       r::Lowering &L) {
    r::Counts Cost{Own.number("NumLoads"), Own.number("NumStores"),
                   Own.number("NumComputeOps")};
    unsigned Exposed = Own.number("NumExposedTransposes");
    L.Expressions.push_back({0,
                             Where,
                             Own.tree(),
                             Cost,
                             Own.shared(),
                             {{.ExposedTransposes = Exposed}}});
  }

  void sumStock(r::Function &F) const {
    r::Lowering &L = F.Lowerings[0];
    L.Lacks = {"shuffles", "bytes_loaded", "bytes_stored",
               "macs",     "matrix_ops",   "peak_registers"};
    L.Warnings = {"the remarks of LLVM's own pass leave out fused products and "
                  "trip counts, and have no shuffles or bytes; --target stock "
                  "on the source counts them all"};
    if (Inlining.keepOutermost(F.Symbol, L.Expressions))
      assume(L,
             "which records repeat inlined code was judged by their places and "
             "trees, since the records of the `inline` pass do not settle it");
    L.Total = sumShared(L.Expressions);
    if (L.Total.operations() != 0)
      assume(L, "expressions that name each other share the same "
                "operations, which count once");
    for (const r::Expression &E : L.Expressions) {
      L.Total += E.Own;
      L.ExposedTransposes += E.Parts[0].ExposedTransposes;
    }
    F.File = L.Expressions[0].Where.File;
    F.Line = L.Expressions[0].Where.Line;
  }

  Levels Inlining;
  /// Each has one lowering.
  std::vector<r::Function> Functions;
  /// Those whose records gave their totals, as LLVM's own do not.
  DenseSet<size_t> HasTotals;
  bool InRun = false;
};

} // namespace

r::Report rebuildReport(const MemoryBuffer &File) {
  std::string Name = File.getBufferIdentifier().str();
  Rebuilder Records;
  Error Damage =
      readRemarks(File, [&](const remarks::Remark &R) { Records.add(R); });
  r::Report Out = Records.finish(Name);
  if (Damage) {
    errs() << toString(std::move(Damage)) << '\n';
    Out.Failed = {Name};
    if (Out.Functions.empty())
      Out.Inputs.clear();
  }
  return Out;
}

} // namespace matlens
