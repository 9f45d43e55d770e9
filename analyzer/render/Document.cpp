#include "analyzer/render/Document.h"

#include "analyzer/report/tables/Comparison.h"
#include "analyzer/report/tables/Speed.h"
#include "analyzer/report/tables/Tables.h"

#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
namespace r = matlens::report;

namespace matlens::document {
namespace {

/// More findings than this would bury the table of changes.
constexpr size_t MaxOpenSections = 10;
constexpr size_t MaxBars = 12;

/// Gathers notes into one listing for each file.
class Listings {
public:
  /// Shows the line at which the function starts.
  Listings(const std::string &File, unsigned Line) {
    if (Line)
      at({File, Line});
  }

  void add(const r::Location &Where, std::string Kind, std::string Text) {
    if (Where.Line)
      at(Where).push_back({std::move(Kind), std::move(Text)});
  }

  void appendTo(std::vector<Block> &Blocks) {
    for (Listing &L : All)
      Blocks.emplace_back(std::move(L));
  }

private:
  Notes &at(const r::Location &Where) {
    auto [Entry, IsNew] = ByFile.try_emplace(Where.File, All.size());
    if (IsNew)
      All.push_back({Where.File});
    return All[Entry->second].ByLine[Where.Line];
  }

  std::map<std::string, size_t> ByFile;
  std::vector<Listing> All;
};

Document start(std::string Title, const auto &Source) {
  Document Out{.Title = std::move(Title), .Footer = "matlens"};
  if (!Source.Matlens.empty())
    Out.Footer += " " + Source.Matlens + ", LLVM " + Source.Llvm;
  Notes Failures;
  for (const std::string &Input : Source.Failed)
    Failures.push_back({"error", unread(Input)});
  Out.Summary.emplace_back(std::move(Failures));
  return Out;
}

Document withoutMatrixCode(const r::Report &R) {
  return start("No matrix code in " + inputsOf(R), R);
}

void addLegend(std::span<const Entry> Entries, Document &To) {
  if (std::string Legend = legendOf(Entries); !Legend.empty())
    To.Summary.emplace_back(Paragraph{std::move(Legend)});
}

void addSource(Entry E, std::vector<Block> &Blocks) {
  const r::Lowering &L = *E.L;
  Listings Source(E.F->File, E.F->Line);
  std::map<r::Location, r::Work> ByLine;
  if (L.AllWork)
    for (const r::LineWork &Line : L.AllWork->Lines)
      ByLine[Line.Where] += Line.Done;
  for (const auto &[Where, Done] : ByLine)
    Source.add(Where, "whole", inWords(Done, L));
  for (const r::Expression &Tree : L.Expressions) {
    Source.add(Tree.Where, "cost", inWords(Tree.Own, L));
    if (Tree.Shared.operations() != 0)
      Source.add(Tree.Where, "shared", inWords(Tree.Shared, L));
    for (const r::Part &P : Tree.Parts)
      if (P.Subprogram != 0 && P.Self.operations() != 0)
        Source.add(P.Where, "inlined",
                   inWords(P.Self, L) + ", for " + titleOf(Tree));
  }
  for (const r::Decision &D : L.Decisions)
    Source.add(D.Where, D.Taken ? "taken" : "declined", D.reason());
  if (L.Advised)
    for (const r::Advice &A : *L.Advised)
      Source.add(A.Where, "advice", inWords(A));
  Source.appendTo(Blocks);
}

Section describe(Entry E) {
  const r::Lowering &L = *E.L;
  Section Out{E.F->title(), place(E.F->File, E.F->Line) + ", " + machine(L),
              /*Minor=*/true};
  std::vector<Block> &Blocks = Out.Blocks;
  for (std::string &Line : totals(L))
    Blocks.emplace_back(Paragraph{std::move(Line)});
  if (L.Kernel)
    Blocks.emplace_back(argumentTable(*L.Kernel));
  append_values(Blocks, caveats(L), adviceNotes(L), Roofline{{&L}});
  addSource(E, Blocks);
  if (L.AllWork && L.AllWork->Subprograms.size() > 1)
    Blocks.emplace_back(lineTable(E));
  if (L.Subprograms.size() > 1)
    Blocks.emplace_back(subprogramTable(L));
  for (const r::Expression &Own : L.Expressions) {
    std::string Line = titleOf(Own) + ": " + inWords(Own.Own, L);
    if (Own.Shared.operations() != 0)
      Line += "; shared with other expressions: " + inWords(Own.Shared, L);
    append_values(Blocks, Paragraph{std::move(Line)}, Tree{Own.Text});
  }
  Blocks.emplace_back(decisions(L));
  return Out;
}

Roofline rooflineOf(const r::Function &F) {
  auto All = make_pointer_range(F.Lowerings);
  return {{All.begin(), All.end()}};
}

Charts chartsOf(const Comparison &Targets) {
  Chart Bytes{"bytes loaded and stored"}, Operations{"operations"};
  auto Add = [&](const std::string &Label, const auto &Done, const char *Kind,
                 const r::Lowering &Of) {
    if (uint64_t Moved = r::addCounts(Done.BytesLoaded, Done.BytesStored))
      Bytes.Bars.push_back({Label, Moved, Kind, Of.restsOnAssumption()});
    Operations.Bars.push_back(
        {Label, Done.operations(), Kind, Of.restsOnAssumption()});
  };
  bool HaveWholes = all_of(Targets.Columns, [](const Comparison::Column &C) {
    return !C.Shown || C.Shown->AllWork;
  });
  auto Loops = find_if(Targets.Columns, [](const Comparison::Column &C) {
    return C.Shown && C.Shown->Scalar;
  });
  if (!HaveWholes && Loops != Targets.Columns.end())
    Add("plain loops", *Loops->Shown->Scalar, "old", *Loops->Shown);
  for (auto [Heading, Column] :
       zip(drop_begin(Targets.Figures.Rows[0]), Targets.Columns)) {
    const char *Kind = Column.isNarrowed() ? "narrowed" : "";
    if (const r::Lowering *L = Column.Shown; L && HaveWholes)
      Add(Heading.Text, L->AllWork->Total, Kind, *L);
    else if (L)
      Add(Heading.Text, L->Total, Kind, *L);
  }
  return {std::move(Bytes), std::move(Operations)};
}

Charts chartsOf(const r::Change &C) {
  Charts Out;
  for (const r::FigureChange &F : C.Figures)
    if (F.Old && F.New && F.Old != F.New) {
      // More work on the matrix unit is neither good nor bad in itself.
      const char *Kind = F.Metric == "matrix_ops" ? ""
                         : F.New > F.Old          ? "worse"
                                                  : "better";
      Out.push_back({label(F.Metric),
                     {{"old", *F.Old, "old", F.IsAssumed},
                      {"new", *F.New, Kind, F.IsAssumed}}});
    }
  return Out;
}

Section describe(const r::Change &C) {
  Section Out{C.title(), formatv("{0}, target {1}, {2}", place(C.File, C.Line),
                                 C.Target, nameOf(C.Is))};
  Listings Source(C.File, C.Line);
  for (const r::Finding &F : C.Findings) {
    Source.add(F.Where, "error", F.Message);
    Out.Blocks.emplace_back(
        Notes{{"error", place(F.Where.File, F.Where.Line) + ": " + F.Message}});
    if (!F.Expression.empty())
      Out.Blocks.emplace_back(Tree{F.Expression});
  }
  if (!C.SharedFindings.empty())
    Out.Blocks.emplace_back(Notes{{"error", sharedFindings(C)}});
  Out.Blocks.emplace_back(chartsOf(C));

  Notes Trees;
  for (const r::ChangedExpression &E : C.Expressions) {
    if (!E.OldTree.empty())
      Trees.push_back(
          {"was", E.OldTree + ": " + inWords(E.Old, r::Lowering())});
    if (!E.NewTree.empty())
      Trees.push_back(
          {"now", E.NewTree + ": " + inWords(E.New, r::Lowering())});
    Source.add(E.Where, "cost", inWords(E.New, r::Lowering()));
  }
  Source.appendTo(Out.Blocks);
  Out.Blocks.emplace_back(std::move(Trees));
  return Out;
}

} // namespace

Document ofReport(const r::Report &R) {
  if (R.Functions.empty())
    return withoutMatrixCode(R);
  std::vector<Entry> Entries = costliestFirst(R);
  Document Out = start(titleOf(Entries), R);
  if (any_of(Entries, [](Entry E) { return E.L->AllWork; })) {
    Out.Summary.emplace_back(Index{wholeTable(Entries)});
    if (std::vector<Entry> Some = understoodAmong(Entries); !Some.empty())
      append_values(Out.Summary, Paragraph{UnderstoodTitle}, countTable(Some));
  } else {
    Out.Summary.emplace_back(Index{countTable(Entries)});
  }
  addLegend(Entries, Out);
  if (Entries.size() > 1 && haveOneMachine(Entries)) {
    Chart Costliest{"the most operations"};
    for (Entry E : ArrayRef(Entries).take_front(MaxBars))
      Costliest.Bars.push_back({E.F->title(), E.L->totalOfAll().operations(),
                                "", E.L->restsOnAssumption()});
    Out.Summary.emplace_back(Charts{std::move(Costliest)});
  }
  for (Entry E : Entries)
    Out.Sections.push_back(describe(E));
  return Out;
}

Document ofComparison(const r::Report &R) {
  if (R.Functions.empty())
    return withoutMatrixCode(R);
  Document Out = start("What one call executes on each target", R);
  Out.Summary.emplace_back(Paragraph{WidthsDiffer});
  if (R.Changes)
    append_values(
        Out.Summary,
        Paragraph{
            "Changes against " + R.Changes->Old + ": " +
            (R.Changes->Changes.empty() ? "none" : tally(R.Changes->Changes))},
        changeTable(*R.Changes));
  addLegend(costliestFirst(R), Out);
  for (const r::Function &F : R.Functions) {
    Comparison Targets = comparison(F);
    Section Own{F.title(), place(F.File, F.Line),
                Out.Sections.size() >= MaxOpenSections};
    append_values(Own.Blocks, Targets.Figures, chartsOf(Targets),
                  rooflineOf(F));
    for (std::string &Line : Targets.Notes)
      Own.Blocks.emplace_back(Paragraph{std::move(Line)});
    Listings Source(F.File, F.Line);
    for (auto [Heading, Column] :
         zip(drop_begin(Targets.Figures.Rows[0]), Targets.Columns))
      if (const r::Lowering *L = Column.Shown)
        for (const r::Expression &E : L->Expressions)
          Source.add(E.Where, Heading.Text, inWords(E.Own, *L));
    Source.appendTo(Own.Blocks);
    Out.Sections.push_back(std::move(Own));
  }
  return Out;
}

Document ofVerdicts(const r::Report &R) {
  if (R.Functions.empty())
    return withoutMatrixCode(R);
  Document Out = start(verdict(R), R);
  Out.Summary.emplace_back(verdictTable(R));
  return Out;
}

Document ofTimes(const r::Report &R) {
  if (R.Functions.empty())
    return withoutMatrixCode(R);
  Document Out = start(timeTitle(R), R);
  for (Table T : {tuningTable(R), timeTable(R)})
    if (T.Rows.size() > 1)
      Out.Summary.emplace_back(std::move(T));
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

Document ofDiff(const r::Diff &D) {
  Document Out = start(verdict(D), D);
  Out.Passed = D.Result == r::Outcome::Pass;
  Out.Footer = D.New + " against " + D.Old + "; " + Out.Footer;
  Notes Warnings;
  for (const std::string &Problem : D.Errors)
    Warnings.push_back({"error", Problem});
  for (const std::string &Warning : D.Warnings)
    Warnings.push_back({"warning", Warning});
  Out.Summary.emplace_back(std::move(Warnings));
  if (Table Changed = changeTable(D); Changed.Rows.size() > 1)
    Out.Summary.emplace_back(Index{std::move(Changed), /*NameColumn=*/1});
  for (const r::Change &C : D.Changes)
    if (C.Is != r::Trend::Unchanged) {
      Out.Sections.push_back(describe(C));
      Out.Sections.back().Minor =
          C.Findings.empty() || Out.Sections.size() > MaxOpenSections;
    }
  if (Table Same = changeTable(D, /*Unchanged=*/true); Same.Rows.size() > 1)
    Out.Sections.push_back({withSeparators(Same.Rows.size() - 1) + " unchanged",
                            "",
                            /*Minor=*/true,
                            {std::move(Same)}});
  return Out;
}

} // namespace matlens::document
