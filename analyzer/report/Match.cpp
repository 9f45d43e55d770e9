#include "analyzer/report/Match.h"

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

  /// Items with equal keys pair in their order. An empty key pairs with none.
  void pairBy(const std::function<Key(const T &)> &KeyOf) {
    std::multimap<Key, const T *> Waiting;
    for (const T *Item : Unpaired)
      Waiting.emplace(KeyOf(*Item), Item);
    Waiting.erase(Key());
    for (Pair<T> &P : Pairs) {
      if (P.Old)
        continue;
      Key Own = KeyOf(*P.New);
      auto First = Waiting.lower_bound(Own);
      if (First == Waiting.end() || First->first != Own)
        continue;
      P.Old = First->second;
      Unpaired.erase(P.Old);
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
    for (bool AnyCpu : {false, true})
      Functions.pairBy([&](const Summary &S) {
        Key Own = Identity(S);
        if (Ambiguous.contains(Own))
          return Key();
        Own.push_back(AnyTarget ? "" : S.Target);
        Own.push_back(AnyCpu ? "" : S.Cpu);
        return Own;
      });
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
  // A tree ends in the name of what it stores to.
  Expressions.pairBy([](const ExpressionSummary &E) {
    size_t Name = E.Tree.rfind('%');
    return Name == std::string::npos ? Key() : Key{E.Tree.substr(Name)};
  });
  if (Old.size() == 1 && New.size() == 1)
    Expressions.pairBy([](const ExpressionSummary &) { return Key{""}; });
  return Expressions.finish();
}

} // namespace matlens::report
