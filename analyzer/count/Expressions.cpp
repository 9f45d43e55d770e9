#include "analyzer/count/Expressions.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FormatVariadic.h"

#include <map>

using namespace llvm;
using namespace matlens::report;

namespace matlens {
namespace {

using Nodes = std::vector<Node>;

/// Deeper lines are indented no further, or a chain's text would be quadratic.
constexpr unsigned MaxIndent = 32;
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

class Speller {
public:
  Speller(const Nodes &All, const std::vector<unsigned> &Uses)
      : All(All), Uses(Uses), SpelledIn(All.size(), Nobody),
        Labels(All.size()) {}

  std::string spell(unsigned Root) {
    std::string Text;
    // Each open node, with the number of its operands written so far.
    SmallVector<std::pair<unsigned, unsigned>> Open;
    auto Begin = [&](unsigned Id) {
      if (start(Id, Root, Text))
        Open.push_back({Id, 0});
    };
    auto NewLine = [&] {
      Text += '\n';
      Text.append(std::min<size_t>(Open.size(), MaxIndent), ' ');
    };
    Begin(Root);
    while (!Open.empty()) {
      const Node &N = All[Open.back().first];
      unsigned Next = Open.back().second++;
      if (Next < N.Operands.size()) {
        Text += Next == 0 ? "" : ",";
        NewLine();
        Begin(N.Operands[Next]);
        continue;
      }
      if (std::string Rest = otherArguments(N); !Rest.empty()) {
        Text += ',';
        NewLine();
        Text += Rest;
      }
      Text += ')';
      Open.pop_back();
    }
    return Text;
  }

private:
  /// Returns whether the node's operands have to follow.
  bool start(unsigned Id, unsigned Root, std::string &Text) {
    const Node &N = All[Id];
    unsigned Earlier = SpelledIn[Id];
    if (Earlier == Nobody)
      SpelledIn[Id] = Root;
    if (N.Operands.empty()) {
      Text += leaf(N);
    } else if (Earlier != Nobody) {
      Text += Labels[Id];
    } else {
      if (Uses[Id] > 1)
        Text += (Labels[Id] = newLabel(N)) + " = ";
      Text += head(N) + "(";
      return true;
    }
    if (Earlier == Root)
      Text += " (reused)";
    else if (Earlier != Nobody)
      Text += formatv(" (shared with remark at line {0} column {1})",
                      All[Earlier].Site.Line, All[Earlier].Site.Column);
    return false;
  }

  std::string newLabel(const Node &N) {
    std::string Label =
        "%" + (N.Name.empty() ? "t" + utostr(++Unnamed) : N.Name);
    return Taken.insert(Label).second ? Label : Label + "." + utostr(N.Id);
  }

  static std::string shape(const Node &N) {
    auto Spell = [](unsigned Size, const std::string &Name) {
      return Name.empty() ? utostr(Size) : "{" + Name + "}";
    };
    return Spell(N.Rows, N.RowsName) + "x" + Spell(N.Columns, N.ColumnsName);
  }

  std::string head(const Node &N) const {
    if (!N.Stride.empty())
      return formatv("column.major.{0}.{1}.{2}", N.Op, shape(N), N.Type);
    if (!N.Address.empty() || N.Op == "return" || N.Op == "output")
      return N.Op;
    std::string Shapes = shape(N);
    if (N.Op == "multiply")
      Shapes = shape(All[N.Operands[0]]) + "." + shape(All[N.Operands[1]]);
    else if (N.Op == "transpose" || N.Op == "extract" || N.Op == "fold" ||
             StringRef(N.Op).starts_with("reduce."))
      Shapes = shape(All[N.Operands[0]]);
    return formatv("{0}.{1}.{2}", N.Op, Shapes, N.Type);
  }

  static std::string otherArguments(const Node &N) {
    std::vector<std::string> Arguments = N.Scalars;
    if (!N.Address.empty())
      Arguments.push_back(N.Address);
    if (!N.Stride.empty())
      Arguments.push_back("stride " + N.Stride);
    return join(Arguments, ", ");
  }

  std::string leaf(const Node &N) const {
    std::string Arguments = otherArguments(N);
    if (N.Op == "input" && !N.Name.empty())
      Arguments = "%" + N.Name;
    if (!N.Scalars.empty() && N.Address.empty())
      return "splat(" + Arguments + ")";
    return Arguments.empty() ? head(N) : head(N) + "(" + Arguments + ")";
  }

  const Nodes &All;
  const std::vector<unsigned> &Uses;
  std::vector<unsigned> SpelledIn;
  std::vector<std::string> Labels;
  StringSet<> Taken;
  unsigned Unnamed = 0;
};

std::vector<Part> findParts(const Lowering &Counted, ArrayRef<unsigned> Owned) {
  std::map<unsigned, Part> Parts;
  for (unsigned Id : Owned) {
    const Node &N = Counted.Nodes[Id];
    for (std::optional<unsigned> S = N.Subprogram; S;
         S = Counted.Subprograms[*S].Parent)
      Parts.try_emplace(*S, Part{*S, Counted.Subprograms[*S].Where})
          .first->second.Inclusive += N.Cost;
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
  Speller Texts(All, Uses);
  std::vector<SmallVector<unsigned, 4>> Owned(All.size());
  for (auto [Id, Owner] : enumerate(Owners))
    if (Owner < Several)
      Owned[Owner].push_back(Id);

  std::vector<Expression> Found;
  for (unsigned Root : Roots) {
    std::vector<Part> Parts = findParts(Counted, Owned[Root]);
    Parts[0].Where = All[Root].Site;
    Found.push_back({Root, All[Root].Site, Texts.spell(Root),
                     Parts[0].Inclusive, Shared.next(Root), std::move(Parts)});
  }
  return Found;
}

} // namespace matlens
