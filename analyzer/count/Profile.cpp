#include "analyzer/count/Profile.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/ProfDataUtils.h"

#include <map>

using namespace llvm;

namespace matlens {
namespace {

// A function's table is a list of keys, each with its number, sorted by key.
enum Fact : uint8_t { Runs, LoopDepth, Entries, Iterations, EarlyExits };
constexpr uint64_t CallsKey = 0;
using Table = std::map<uint64_t, uint64_t>;

uint64_t keyOf(const DILocation &At, Fact What) {
  return uint64_t{At.getLine()} << 32 | At.getColumn() << 3 | What;
}

std::string tableNameOf(const DISubprogram &Function) {
  return ("matlens.profile." + (Function.getLinkageName().empty()
                                    ? Function.getName()
                                    : Function.getLinkageName()))
      .str();
}

std::optional<uint64_t> lookUp(const Module &M, const DISubprogram &Function,
                               uint64_t Key) {
  const NamedMDNode *Stored = M.getNamedMetadata(tableNameOf(Function));
  const MDNode *Entry =
      Stored && Stored->getNumOperands() ? Stored->getOperand(0) : nullptr;
  if (!Entry || Entry->getNumOperands() != 1)
    return std::nullopt;
  auto *Words =
      mdconst::dyn_extract_or_null<ConstantDataArray>(Entry->getOperand(0));
  if (!Words)
    return std::nullopt;
  auto Pairs = seq<uint64_t>(Words->getNumElements() / 2);
  auto Found = partition_point(Pairs, [&](uint64_t Pair) {
    return Words->getElementAsInteger(2 * Pair) < Key;
  });
  if (Found == Pairs.end() || Words->getElementAsInteger(2 * *Found) != Key)
    return std::nullopt;
  return Words->getElementAsInteger(2 * *Found + 1) - 1;
}

std::optional<uint64_t> lookUp(const Module &M, const DILocation *At,
                               Fact What) {
  if (!At || At->getLine() == 0)
    return std::nullopt;
  return lookUp(M, *At->getScope()->getSubprogram(), keyOf(*At, What));
}

/// The counts of one function's blocks and edges, from its branch weights.
class Flow {
public:
  Flow(const Function &F, uint64_t Calls, bool IsFromFrontEnd)
      : Bias(IsFromFrontEnd) {
    // A block without weights has what flows into it, which may come back
    // round a loop.
    constexpr unsigned Rounds = 3;
    ReversePostOrderTraversal Blocks(&F);
    for (unsigned Round = 0; Round < Rounds; ++Round)
      for (const BasicBlock *B : Blocks) {
        uint64_t Count = B->isEntryBlock() ? Calls : 0;
        if (SmallVector<uint64_t, 2> Own = weightsOf(*B); !Own.empty())
          Count = sum_of(Own);
        else
          for (const BasicBlock *From :
               SmallPtrSet<const BasicBlock *, 4>(from_range, predecessors(B)))
            Count += along(*From, *B);
        Counts[B] = Count;
      }
  }

  uint64_t of(const BasicBlock &B) const { return Counts.lookup(&B); }

  uint64_t along(const BasicBlock &From, const BasicBlock &To) const {
    SmallVector<uint64_t, 2> Weights = weightsOf(From);
    if (Weights.empty())
      return To.isEHPad() ? 0 : of(From);
    uint64_t Count = 0;
    for (auto [Side, Weight] : zip(successors(&From), Weights))
      Count += Side == &To ? Weight : 0;
    return Count;
  }

private:
  SmallVector<uint64_t, 2> weightsOf(const BasicBlock &B) const {
    SmallVector<uint32_t, 2> Stored;
    SmallVector<uint64_t, 2> Weights;
    if (const Instruction &Last = *B.getTerminator();
        isa<BranchInst, SwitchInst>(Last) && !hasBranchWeightOrigin(Last) &&
        extractBranchWeights(Last, Stored))
      for (uint32_t Weight : Stored)
        Weights.push_back(Weight - std::min(Weight, Bias));
    return Weights;
  }

  /// The front end adds 1 to each weight, so that none is 0.
  uint32_t Bias;
  DenseMap<const BasicBlock *, uint64_t> Counts;
};

class Recorder {
public:
  void add(Function &F, uint64_t Calls, bool IsFromFrontEnd) {
    Flow Counts(F, Calls, IsFromFrontEnd);
    Tables[tableNameOf(*F.getSubprogram())][CallsKey] += Calls;
    // Copies that were inlined before the instrumentation add up.
    DenseMap<const DILocation *, uint64_t> Busiest;
    DenseSet<const DILocation *> InlinedCalls;
    for (const BasicBlock *B : ReversePostOrderTraversal(&F))
      for (const Instruction &I : *B)
        for (const DILocation *At = I.getDebugLoc(); At;
             At = At->getInlinedAt()) {
          if (At == I.getDebugLoc().get())
            Busiest[At] = std::max(Busiest[At], Counts.of(*B));
          if (const DILocation *Call = At->getInlinedAt();
              Call && InlinedCalls.insert(Call).second) {
            tableOf(*At)[CallsKey] += Counts.of(*B);
            Busiest[Call] = Counts.of(*B);
          }
        }
    std::map<std::tuple<Table *, uint64_t, const DILocation *>, uint64_t>
        Places;
    for (auto [At, Count] : Busiest) {
      if (At->getLine() == 0)
        continue;
      uint64_t &Most =
          Places[{&tableOf(*At), keyOf(*At, Runs), At->getInlinedAt()}];
      Most = std::max(Most, Count);
    }
    for (const auto &[Place, Count] : Places)
      (*std::get<0>(Place))[std::get<1>(Place)] += Count;

    DominatorTree Dominators(F);
    LoopInfo Loops(Dominators);
    for (const BasicBlock &B : F)
      for (const Instruction &I : B)
        if (const DILocation *At = I.getDebugLoc(); At && At->getLine()) {
          uint64_t &Depth = tableOf(*At)[keyOf(*At, LoopDepth)];
          Depth = std::max<uint64_t>(Depth, Loops.getLoopDepth(&B));
        }
    for (const Loop *L : Loops.getLoopsInPreorder())
      if (DebugLoc Start = L->getStartLoc(); Start && Start.getLine())
        add(*L, *Start, Counts);
  }

  void write(Module &Into) const {
    for (const auto &[Name, Facts] : Tables) {
      // An array of zeros would be of another class of constant.
      std::vector<uint64_t> Words;
      for (auto [Key, Number] : Facts)
        append_values(Words, Key, Number + 1);
      Into.getOrInsertNamedMetadata(Name)->addOperand(MDTuple::get(
          Into.getContext(), ConstantAsMetadata::get(ConstantDataArray::get(
                                 Into.getContext(), Words))));
    }
  }

private:
  Table &tableOf(const DILocation &At) {
    return Tables[tableNameOf(*At.getScope()->getSubprogram())];
  }

  void add(const Loop &L, const DILocation &Start, const Flow &Counts) {
    const BasicBlock &Header = *L.getHeader();
    uint64_t Entered = 0, Passes = Counts.of(Header), Early = 0;
    for (const BasicBlock *From : predecessors(&Header))
      Entered += L.contains(From) ? 0 : Counts.along(*From, Header);
    SmallVector<Loop::Edge> Exits;
    L.getExitEdges(Exits);
    for (auto [From, To] : Exits) {
      const DebugLoc &Test = From->getTerminator()->getDebugLoc();
      bool IsOwnTest =
          From == &Header || (Test && Test.getLine() == Start.getLine() &&
                              Test.getCol() == Start.getColumn());
      if (L.isLoopLatch(From))
        continue;
      if (IsOwnTest)
        Passes -= std::min(Passes, Counts.along(*From, *To));
      else
        Early += Counts.along(*From, *To);
    }
    Table &Facts = tableOf(Start);
    Facts[keyOf(Start, Entries)] += Entered;
    Facts[keyOf(Start, Iterations)] += Passes;
    Facts[keyOf(Start, EarlyExits)] += Early;
  }

  std::map<std::string, Table> Tables;
};

/// The optimizer may have sunk code into the block from where it ran more
/// often, or unrolled a loop there.
std::optional<uint64_t> runsOf(const BasicBlock &Side, const DILocation &Test) {
  std::optional<uint64_t> Least;
  for (const Instruction &I : Side) {
    const DILocation *At = I.getDebugLoc();
    while (At && At->getInlinedAt() != Test.getInlinedAt())
      At = At->getInlinedAt();
    if (std::optional<uint64_t> Own = lookUp(*Side.getModule(), At, Runs);
        Own && !isa<PHINode>(I) && !I.isTerminator() &&
        lookUp(*Side.getModule(), At, LoopDepth) ==
            lookUp(*Side.getModule(), &Test, LoopDepth))
      Least = std::min(*Own, Least.value_or(*Own));
  }
  return Least;
}

} // namespace

void recordProfile(Module &Weighted, bool IsFromFrontEnd, Module &Into) {
  Recorder All;
  for (Function &F : Weighted)
    if (auto Calls = F.getEntryCount();
        Calls && F.getSubprogram() && !F.isDeclaration())
      All.add(F, Calls->getCount(), IsFromFrontEnd);
  All.write(Into);
}

std::optional<uint64_t> profiledCalls(const Function &F) {
  return F.getSubprogram()
             ? lookUp(*F.getParent(), *F.getSubprogram(), CallsKey)
             : std::nullopt;
}

std::optional<LoopProfile> profileOfLoop(const Module &M,
                                         const DILocation *Start) {
  uint64_t Entered = lookUp(M, Start, Entries).value_or(0);
  if (Entered == 0)
    return std::nullopt;
  return LoopProfile{Entered, lookUp(M, Start, Iterations).value_or(0),
                     lookUp(M, Start, EarlyExits).value_or(0)};
}

SmallVector<double, 2> sharesOf(const BasicBlock &Fork,
                                ArrayRef<const BasicBlock *> Sides) {
  const DILocation *Test = Fork.getTerminator()->getDebugLoc();
  uint64_t All = lookUp(*Fork.getModule(), Test, Runs).value_or(0);
  // A loop's test ran in each round, but what is left of it here runs once.
  if (All == 0 || profileOfLoop(*Fork.getModule(), Test))
    return {};
  SmallVector<double, 2> Shares;
  std::optional<size_t> Rest;
  for (const BasicBlock *Side : Sides) {
    std::optional<uint64_t> Own =
        Side->getSinglePredecessor() ? runsOf(*Side, *Test) : std::nullopt;
    if (!Own && std::exchange(Rest, Shares.size()))
      return {};
    Shares.push_back(double(Own.value_or(0)));
  }
  if (Rest)
    Shares[*Rest] = std::max(0.0, double(All) - sum_of(Shares));
  double Sum = sum_of(Shares);
  if (Sum == 0)
    return {};
  for (double &Share : Shares)
    Share /= Sum;
  return Shares;
}

} // namespace matlens
