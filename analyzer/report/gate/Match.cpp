#include "analyzer/report/gate/Match.h"

#include "analyzer/support/Names.h"

#include <algorithm>
#include <functional>
#include <set>

namespace matlens::report {
namespace {

using Key = std::vector<std::string>;

/// Pairs in rounds, from the strictest key to the loosest.
template <typename T> class Matcher {
public:
  Matcher(std::span<const T> Old, std::span<const T> New) {
    for (const T &Item : Old)
      Unpaired.insert(&Item);
    for (const T &Item : New)
      Pairs.push_back({nullptr, &Item});
  }

  /// An empty key pairs with none. Among equal keys, the costliest new item
  /// takes the cheapest old one, so that a doubt hides no growth. Items of one
  /// cost pair in their order.
  void pairBy(
      const std::function<Key(const T &)> &KeyOf,
      const std::function<uint64_t(const T &)> &CostOf = [](const T &) {
        return 0;
      }) {
    std::multimap<std::pair<Key, uint64_t>, const T *> Waiting;
    for (const T *Item : Unpaired)
      Waiting.emplace(std::pair(KeyOf(*Item), CostOf(*Item)), Item);
    std::multimap<uint64_t, Pair<T> *, std::greater<>> Seeking;
    for (Pair<T> &P : Pairs)
      if (!P.Old)
        Seeking.emplace(CostOf(*P.New), &P);
    for (const auto &[Cost, P] : Seeking) {
      Key Own = KeyOf(*P->New);
      auto First = Waiting.lower_bound({Own, 0});
      if (Own.empty() || First == Waiting.end() || First->first.first != Own)
        continue;
      P->Old = First->second;
      Unpaired.erase(P->Old);
      Waiting.erase(First);
    }
  }

  bool hasCandidates() const {
    return !Unpaired.empty() &&
           std::ranges::any_of(Pairs, [](Pair<T> P) { return !P.Old; });
  }

  std::vector<Pair<T>> finish() {
    for (const T *Item : Unpaired)
      Pairs.push_back({Item, nullptr});
    return std::move(Pairs);
  }

private:
  std::set<const T *> Unpaired;
  std::vector<Pair<T>> Pairs;
};

/// The last \p Depth parts of a path.
std::string tailOf(const std::string &Path, unsigned Depth) {
  size_t Start = Path.size();
  for (; Depth > 0 && Start > 0; --Depth)
    Start = Start < 2 ? 0 : Path.rfind('/', Start - 2) + 1;
  return Path.substr(Start);
}

/// What has to be equal beside the function and the target, from the strictest
/// round to the loosest.
enum class Round {
  Whole,
  AnySizes,
  AnyCpu,
  /// Another build with the same figures: it was renamed, or another one came
  /// or went.
  SameFigures,
  AnyBuild
};

Key restOfKey(const Summary &S, Round In) {
  switch (In) {
  case Round::Whole:
    return {S.Build, S.Cpu, S.Sizes};
  case Round::AnySizes:
    return {S.Build, S.Cpu};
  case Round::AnyCpu:
    return {S.Build};
  case Round::SameFigures:
    // Where builds have just come to agree or to differ, one of them changed.
    return {S.Build == AllBuilds ? S.Build : "",
            std::to_string(S.operations())};
  case Round::AnyBuild:
    break;
  }
  return {};
}

/// The files and symbols that have rows for several targets.
std::set<Key> findManyTargets(std::span<const Summary> Side) {
  std::map<Key, std::string> First;
  std::set<Key> Found;
  for (const Summary &S : Side)
    if (Key Own{S.File, S.Symbol, S.Build};
        First.try_emplace(Own, S.Target).first->second != S.Target)
      Found.insert(Own);
  return Found;
}

class FunctionMatcher {
public:
  FunctionMatcher(std::span<const Summary> Old, std::span<const Summary> New)
      : Sides{Old, New}, Functions(Old, New) {
    for (std::span<const Summary> Side : Sides)
      ManyTargets.merge(findManyTargets(Side));
  }

  std::vector<Pair<Summary>> run() {
    // A file may have moved: the end of its path will do, down to none of it,
    // as long as that tells it from the other files with the same symbol.
    constexpr unsigned WholePath = ~0U;
    for (unsigned Depth : {WholePath, 4U, 3U, 2U, 1U, 0U})
      pairBy([&](const Summary &S) {
        return Key{S.Symbol, tailOf(S.File, Depth)};
      });
    // A template argument or a parameter's type may have changed.
    for (unsigned Depth : {WholePath, 1U})
      pairBy([&](const Summary &S) {
        return Key{withoutTypes(S.Name), tailOf(S.File, Depth)};
      });
    return Functions.finish();
  }

private:
  void pairBy(const std::function<Key(const Summary &)> &Identity) {
    if (!Functions.hasCandidates())
      return;
    std::set<Key> Ambiguous;
    for (std::span<const Summary> Side : Sides) {
      std::map<Key, std::string> Files;
      for (const Summary &S : Side)
        if (Files.try_emplace(Identity(S), S.File).first->second != S.File)
          Ambiguous.insert(Identity(S));
    }
    // A function with one target on each side compares, whichever those are.
    for (bool AnyTarget : {false, true})
      for (Round In : {Round::Whole, Round::AnySizes, Round::AnyCpu,
                       Round::SameFigures, Round::AnyBuild})
        Functions.pairBy(
            [&](const Summary &S) {
              Key Own = Identity(S);
              if (Ambiguous.contains(Own) ||
                  (AnyTarget &&
                   ManyTargets.contains({S.File, S.Symbol, S.Build})))
                return Key();
              Own.push_back(AnyTarget ? "" : S.Target);
              std::ranges::move(restOfKey(S, In), std::back_inserter(Own));
              return Own;
            },
            &Summary::operations);
  }

  std::array<std::span<const Summary>, 2> Sides;
  Matcher<Summary> Functions;
  std::set<Key> ManyTargets;
};

/// What it costs to take \p New for an edit of \p Old, where adding a row or
/// removing one costs AddedRow.
constexpr unsigned AddedRow = 5;
unsigned distance(const Row &Old, const Row &New) {
  if (Old.Code == New.Code)
    return Old.Done != New.Done;
  if (Old.isLoop() != New.isLoop())
    return 2 * AddedRow + 1;
  return AddedRow + 1 + (Old.Done != New.Done) +
         (Old.Calls != New.Calls || Old.Products != New.Products) +
         ((Old.Done == Work()) != (New.Done == Work()));
}

/// By the least edit distance, or by position if that would take too long.
void align(std::span<const Row> Old, std::span<const Row> New,
           std::vector<Pair<Row>> &Into) {
  constexpr size_t MaxCells = 1 << 22;
  size_t Width = New.size() + 1;
  bool IsSmall = (Old.size() + 1) * Width <= MaxCells;
  // For what is left from each two positions on.
  std::vector<unsigned> Rest(IsSmall ? (Old.size() + 1) * Width : 0);
  auto Choices = [&](size_t From, size_t To) {
    size_t Cell = From * Width + To;
    bool HasOld = From < Old.size(), HasNew = To < New.size();
    if (!IsSmall)
      return std::array<unsigned, 3>{!HasOld || !HasNew, !HasNew, !HasOld};
    return std::array{HasOld && HasNew ? Rest[Cell + Width + 1] +
                                             distance(Old[From], New[To])
                                       : ~0U,
                      HasNew ? Rest[Cell + 1] + AddedRow : ~0U,
                      HasOld ? Rest[Cell + Width] + AddedRow : ~0U};
  };
  for (size_t Cell = Rest.size(); Cell-- > 1;)
    Rest[Cell - 1] =
        std::ranges::min(Choices((Cell - 1) / Width, (Cell - 1) % Width));
  for (size_t From = 0, To = 0; From < Old.size() || To < New.size();) {
    auto [Paired, Added, Removed] = Choices(From, To);
    unsigned Least = std::min({Paired, Added, Removed});
    bool TakesNew = Least == Paired || Least == Added;
    Into.push_back({Least == Paired || !TakesNew ? &Old[From++] : nullptr,
                    TakesNew ? &New[To++] : nullptr});
  }
}

} // namespace

std::vector<Pair<Summary>> matchFunctions(std::span<const Summary> Old,
                                          std::span<const Summary> New) {
  return FunctionMatcher(Old, New).run();
}

std::vector<Pair<Frame>> matchFrames(std::span<const Frame> Old,
                                     std::span<const Frame> New) {
  Matcher<Frame> Frames(Old, New);
  for (bool AnyTypes : {false, true})
    Frames.pairBy([&](const Frame &F) {
      Key Own{""};
      for (const std::string &Name : F.Path)
        Own.push_back(AnyTypes ? withoutTypes(Name) : Name);
      return Own;
    });
  return Frames.finish();
}

std::vector<Pair<Row>> matchRows(std::span<const Row> Old,
                                 std::span<const Row> New) {
  // The heads belong together.
  std::vector<Pair<Row>> Pairs{{Old.data(), New.data()}};
  align(Old.subspan(1), New.subspan(1), Pairs);
  // A line that has moved is gone in one place and new in another.
  std::multimap<std::string_view, Pair<Row> *> Gone;
  for (Pair<Row> &P : Pairs)
    if (!P.New)
      Gone.emplace(P.Old->Code, &P);
  for (Pair<Row> &P : Pairs)
    if (auto Same = P.Old || !P.New ? Gone.end() : Gone.find(P.New->Code);
        Same != Gone.end()) {
      std::swap(P.Old, Same->second->Old);
      Gone.erase(Same);
    }
  std::erase_if(Pairs, [](Pair<Row> P) { return !P.Old && !P.New; });
  return Pairs;
}

std::vector<Pair<ExpressionSummary>>
matchExpressions(std::span<const ExpressionSummary> Old,
                 std::span<const ExpressionSummary> New) {
  Matcher<ExpressionSummary> Expressions(Old, New);
  Expressions.pairBy([](const ExpressionSummary &E) {
    return Key{E.Tree, std::to_string(E.Cost.operations())};
  });
  Expressions.pairBy([](const ExpressionSummary &E) { return Key{E.Tree}; });
  Expressions.pairBy([](const ExpressionSummary &E) {
    return Key{E.Destination, std::to_string(E.Cost.operations())};
  });
  Expressions.pairBy(
      [](const ExpressionSummary &E) { return Key{E.Destination}; });
  if (Old.size() == 1 && New.size() == 1)
    Expressions.pairBy([](const ExpressionSummary &) { return Key{""}; });
  return Expressions.finish();
}

} // namespace matlens::report
