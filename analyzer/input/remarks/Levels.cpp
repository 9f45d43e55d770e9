#include "analyzer/input/remarks/Levels.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/Path.h"

using namespace llvm;
using matlens::report::Expression;

namespace matlens {
namespace {

using Expressions = std::vector<Expression>;

/// The operations that some trees spell, with their shapes.
class Operations {
public:
  void add(const Expression &E) { Names.insert_range(namesIn(E)); }

  bool cover(const Expression &E) const {
    return !Names.empty() && all_of(namesIn(E), [&](StringRef Name) {
      return Names.contains(Name);
    });
  }

private:
  static SmallVector<StringRef> namesIn(const Expression &E) {
    SmallVector<StringRef> Found;
    for (StringRef Rest = E.Text; Rest.contains('(');) {
      auto [Before, After] = Rest.split('(');
      if (StringRef Name = Before.substr(Before.find_last_of(" \n") + 1);
          !Name.empty())
        Found.push_back(Name);
      Rest = After;
    }
    return Found;
  }

  StringSet<> Names;
};

/// A value comes from, or goes to, another level.
bool isFragment(const Expression &E) {
  StringRef Text = E.Text;
  return !Text.split('(').first.contains("store") || Text.contains(" matrix") ||
         Text.contains("(matrix");
}

/// Without other records: a function's own level is in a source file rather
/// than a header, has the largest tree, and follows what it calls.
bool guessOutermost(Expressions &All) {
  size_t Before = All.size();
  auto Rank = [](const Expression &E) {
    return std::pair(!sys::path::extension(E.Where.File).starts_with(".h"),
                     E.Own.operations());
  };
  std::string File = std::ranges::max(reverse(All), {}, Rank).Where.File;
  erase_if(All, [&](const Expression &E) { return E.Where.File != File; });

  Operations Whole;
  unsigned FirstWhole = ~0U;
  StringMap<std::pair<unsigned, unsigned>> LastPlace;
  for (const Expression &E : All) {
    auto &Last = LastPlace[E.Text];
    Last = std::max(Last, {E.Where.Line, E.Where.Column});
    if (!isFragment(E)) {
      Whole.add(E);
      FirstWhole = std::min(FirstWhole, E.Where.Line);
    }
  }
  bool HasTwins = false;
  erase_if(All, [&](const Expression &E) {
    bool IsTwin = LastPlace[E.Text] != std::pair(E.Where.Line, E.Where.Column);
    HasTwins |= IsTwin;
    // Without names for the addresses, twins may be different statements.
    return (IsTwin && StringRef(E.Text).contains("addr %")) ||
           (isFragment(E) && E.Where.Line < FirstWhole && Whole.cover(E));
  });
  return HasTwins || All.size() != Before;
}

} // namespace

void Levels::noteStart(StringRef Symbol, const remarks::RemarkLocation &At) {
  Functions[Symbol.str()].Start = {At.SourceFilePath.str(), At.SourceLine};
  bool IsNested = Symbol.starts_with("_ZZ");
  (IsNested ? NestedStarts : Starts).emplace(At.SourceFilePath, At.SourceLine);
}

void Levels::learnFrom(const remarks::Remark &R) {
  if (R.Loc && R.RemarkName == "InstructionCount")
    noteStart(R.FunctionName, *R.Loc);
  if (R.PassName != "inline")
    return;
  HasInlining = true;
  for (const remarks::Argument &A : R.Args)
    if (A.Loc && (A.Key == "Callee" || A.Key == "Caller"))
      noteStart(A.Val, *A.Loc);
  if (R.Loc && R.RemarkType == remarks::Type::Passed)
    Functions[R.FunctionName.str()].Calls.emplace(R.Loc->SourceLine,
                                                  R.Loc->SourceColumn);
}

bool Levels::keepOutermost(const std::string &Symbol, Expressions &All) const {
  auto Known = Functions.find(Symbol);
  if (Known == Functions.end() || Known->second.Calls.empty()) {
    bool RecordsAllPasses = Known != Functions.end();
    return !HasInlining && !RecordsAllPasses && guessOutermost(All);
  }

  const auto &[Start, Calls] = Known->second;
  auto After = Starts.upper_bound({Start.File, Start.Line});
  unsigned End =
      After != Starts.end() && After->first == Start.File ? After->second : ~0U;
  auto IsOutside = [&](const Expression &E) {
    return E.Where.File != Start.File || E.Where.Line >= End ||
           (E.Where.Line != 0 && E.Where.Line < Start.Line);
  };
  // The body may come from a macro or from another file.
  if (all_of(All, IsOutside))
    return guessOutermost(All);
  erase_if(All, IsOutside);

  // A lambda has ended by the function's next call, and nothing says whose line
  // 0 is. In between, what was inlined shows again at a call.
  auto IsCall = [&](const Expression &E) {
    return Calls.contains({E.Where.Line, E.Where.Column});
  };
  Operations Called;
  for (const Expression &E : All)
    if (IsCall(E))
      Called.add(E);
  auto MayBeInLambda = [&](const report::Location &At) {
    auto Next = NestedStarts.upper_bound({At.File, At.Line});
    if (Next == NestedStarts.begin())
      return false;
    const auto &[File, Line] = *std::prev(Next);
    if (File != At.File || Line < Start.Line + Symbol.starts_with("_ZZ"))
      return false;
    auto Call = Calls.lower_bound({Line, 0});
    return Call == Calls.end() || *Call > std::pair(At.Line, At.Column);
  };
  return 0 != std::erase_if(All, [&](const Expression &E) {
           return (E.Where.Line == 0 || MayBeInLambda(E.Where)) && !IsCall(E) &&
                  Called.cover(E);
         });
}

} // namespace matlens
