#include "analyzer/count/Expressions.h"

#include "analyzer/report/Trees.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLExtras.h"

#include <map>

using namespace llvm;
using namespace matlens::report;

namespace matlens {
namespace {

using Nodes = std::vector<Node>;

constexpr unsigned Nobody = ~0U, Several = Nobody - 1;

/// By node: the one root that needs it, or Several.
std::vector<unsigned> findOwners(const Nodes &All, ArrayRef<unsigned> Roots) {
  std::vector<unsigned> Owners(All.size(), Nobody);
  for (unsigned Root : Roots) {
    SmallVector<unsigned> Pending{Root};
    while (!Pending.empty()) {
      unsigned Id = Pending.pop_back_val();
      if (Owners[Id] == Root || Owners[Id] == Several)
        continue;
      Owners[Id] = Owners[Id] == Nobody ? Root : Several;
      append_range(Pending, All[Id].Operands);
    }
  }
  return Owners;
}

/// Sums what each root shares with others. In a chain whose every link is
/// stored, each root needs all that the one before did; that sum is carried on
/// and not formed again.
class SharedSums {
public:
  SharedSums(const Nodes &All, const std::vector<unsigned> &Owners)
      : All(All), Owners(Owners), Marks(All.size()) {}

  Counts next(unsigned Root) {
    if (!extend(Root)) {
      ++Round;
      Sum = {};
      Entries.clear();
      extend(Root);
    }
    return Sum;
  }

private:
  /// Fails unless \p Root needs every shared node that is marked so far.
  bool extend(unsigned Root) {
    DenseSet<unsigned> Missing = std::exchange(Entries, {});
    SmallVector<std::pair<unsigned, bool>> Pending{{Root, false}};
    while (!Pending.empty()) {
      auto [Id, FromShared] = Pending.pop_back_val();
      bool Shared = Owners[Id] == Several;
      if (Shared && !FromShared)
        Entries.insert(Id);
      Missing.erase(Id);
      if (std::exchange(Marks[Id], Round) == Round)
        continue;
      if (Shared)
        Sum += All[Id].Cost;
      for (unsigned Operand : All[Id].Operands)
        Pending.push_back({Operand, Shared});
    }
    return Missing.empty();
  }

  const Nodes &All;
  const std::vector<unsigned> &Owners;
  std::vector<unsigned> Marks;
  unsigned Round = 1;
  Counts Sum;
  /// The shared nodes that the last root's own nodes use directly.
  DenseSet<unsigned> Entries;
};

std::vector<Part> findParts(const Lowering &Counted, ArrayRef<unsigned> Owned) {
  std::map<unsigned, Part> Parts;
  for (unsigned Id : Owned) {
    const Node &N = Counted.Nodes[Id];
    // A subprogram that only passes the work on stands at its call.
    std::optional<Location> Call;
    for (std::optional<unsigned> Level = N.Subprogram; Level;) {
      const Subprogram &S = Counted.Subprograms[*Level];
      Parts.try_emplace(*Level, Part{*Level, Call.value_or(S.Where)})
          .first->second.Inclusive += N.Cost;
      std::tie(Call, Level) = std::tie(S.CalledAt, S.Parent);
    }
    Part &Own = Parts[N.Subprogram];
    Own.Where = N.Where;
    Own.Self += N.Cost;
    Own.ExposedTransposes += N.Exposed;
  }
  auto InOrder = make_second_range(Parts);
  return {InOrder.begin(), InOrder.end()};
}

} // namespace

std::vector<Expression> findExpressions(const Lowering &Counted) {
  const Nodes &All = Counted.Nodes;
  std::vector<unsigned> Uses(All.size());
  for (const Node &N : All)
    for (unsigned Operand : N.Operands)
      ++Uses[Operand];
  std::vector<unsigned> Roots;
  for (const Node &N : All)
    if (Uses[N.Id] == 0)
      Roots.push_back(N.Id);

  std::vector<unsigned> Owners = findOwners(All, Roots);
  SharedSums Shared(All, Owners);
  std::vector<std::string> Texts = spellTrees(All, Roots, TreeStyle::Full);
  std::vector<SmallVector<unsigned, 4>> Owned(All.size());
  for (auto [Id, Owner] : enumerate(Owners))
    if (Owner < Several)
      Owned[Owner].push_back(Id);

  std::vector<Expression> Found;
  for (auto [Root, Text] : zip(Roots, Texts)) {
    std::vector<Part> Parts = findParts(Counted, Owned[Root]);
    Parts[0].Where = All[Root].Site;
    Found.push_back({Root, All[Root].Site, std::move(Text), Parts[0].Inclusive,
                     Shared.next(Root), std::move(Parts)});
  }
  return Found;
}

} // namespace matlens
