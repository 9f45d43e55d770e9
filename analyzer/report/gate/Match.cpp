#include "analyzer/report/gate/Match.h"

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

uint64_t operationsOf(const Summary &S) {
  return (S.figure("loads") + S.figure("stores") + S.figure("compute")).Value;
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
            std::to_string(operationsOf(S))};
  case Round::AnyBuild:
    break;
  }
  return {};
}

bool hasOneTarget(std::span<const Summary> All) {
  return std::ranges::all_of(
      All, [&](const Summary &S) { return S.Target == All[0].Target; });
}

} // namespace

std::vector<Pair<Summary>> matchFunctions(std::span<const Summary> Old,
                                          std::span<const Summary> New) {
  // Two reports of one target each compare, whichever those are.
  bool AnyTarget = hasOneTarget(Old) && hasOneTarget(New);
  Matcher<Summary> Functions(Old, New);
  // A file may have moved: the end of its path will do, down to none of it,
  // as long as that tells it from the other files with the same symbol.
  constexpr unsigned WholePath = ~0U;
  for (unsigned Depth : {WholePath, 4U, 3U, 2U, 1U, 0U}) {
    auto Identity = [&](const Summary &S) {
      return Key{S.Symbol, tailOf(S.File, Depth)};
    };
    std::set<Key> Ambiguous;
    for (std::span<const Summary> Side : {Old, New}) {
      std::map<Key, std::string> Files;
      for (const Summary &S : Side)
        if (Files.try_emplace(Identity(S), S.File).first->second != S.File)
          Ambiguous.insert(Identity(S));
    }
    for (Round In : {Round::Whole, Round::AnySizes, Round::AnyCpu,
                     Round::SameFigures, Round::AnyBuild})
      Functions.pairBy(
          [&](const Summary &S) {
            Key Own = Identity(S);
            if (Ambiguous.contains(Own))
              return Key();
            Own.push_back(AnyTarget ? "" : S.Target);
            std::ranges::move(restOfKey(S, In), std::back_inserter(Own));
            return Own;
          },
          operationsOf);
  }
  return Functions.finish();
}

std::vector<Pair<ExpressionSummary>>
matchExpressions(std::span<const ExpressionSummary> Old,
                 std::span<const ExpressionSummary> New) {
  Matcher<ExpressionSummary> Expressions(Old, New);
  Expressions.pairBy([](const ExpressionSummary &E) {
    return Key{E.Tree, std::to_string(E.Cost.operations())};
  });
  Expressions.pairBy([](const ExpressionSummary &E) { return Key{E.Tree}; });
  Expressions.pairBy(
      [](const ExpressionSummary &E) { return Key{E.Destination}; });
  if (Old.size() == 1 && New.size() == 1)
    Expressions.pairBy([](const ExpressionSummary &) { return Key{""}; });
  return Expressions.finish();
}

} // namespace matlens::report
