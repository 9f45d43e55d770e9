#include "analyzer/report/gate/Frames.h"

namespace matlens::report {
namespace {

unsigned rowAt(const Frame &In, unsigned Line) {
  auto Next = std::ranges::upper_bound(In.Rows, Line, {}, &Row::Line);
  return std::max<ptrdiff_t>(Next - In.Rows.begin() - 1, 0);
}

Frame frameOf(const Outline &Source) {
  Frame Out{.Restricted = Source.Restricted, .File = Source.Where.File};
  for (const Statement &S : Source.Statements)
    Out.Rows.push_back({S});
  return Out;
}

/// Where a callee's work goes. One without an outline stands on the row that
/// calls it.
struct Home {
  unsigned FrameId = 0;
  std::optional<unsigned> RowId;
};

} // namespace

std::vector<Frame> framesOf(const Function &F, const Whole &W) {
  std::vector<Frame> All;
  std::vector<Home> Homes;
  std::map<std::pair<unsigned, const Outline *>, unsigned> Children;
  for (const Callee &C : W.Subprograms) {
    const Outline *Source = F.outlineOf(C.Name, C.Where);
    if (!C.Parent) {
      if (!Source)
        return {};
      All.push_back(frameOf(*Source));
      Homes.emplace_back();
      continue;
    }
    auto [Caller, Within] = Homes[*C.Parent];
    unsigned Call = Within.value_or(rowAt(All[Caller], C.CalledAt.Line));
    if (!Source) {
      Homes.push_back({Caller, Call});
      continue;
    }
    auto [Child, IsNew] = Children.try_emplace({Caller, Source}, All.size());
    if (IsNew) {
      All.push_back(frameOf(*Source));
      All.back().Path = All[Caller].Path;
      All.back().Path.push_back(C.Name);
      All.back().Parent = Caller;
    }
    All[Child->second].CalledFrom.insert(Call);
    Homes.push_back({Child->second});
  }
  for (const LineWork &Line : W.Lines) {
    auto [Id, Call] = Homes[Line.Subprogram];
    All[Id].Rows[Call.value_or(rowAt(All[Id], Line.Where.Line))].Done +=
        Line.Done;
  }
  return All;
}

} // namespace matlens::report
