#include "analyzer/report/tables/Overview.h"

#include "analyzer/support/Names.h"

#include <utility>

namespace r = matlens::report;

namespace matlens {
namespace {

/// The model does not tell closer figures apart.
constexpr double Level = 1.01;
constexpr size_t MaxDifference = 36;

std::optional<double> cyclesOf(const r::Lowering &L) {
  return L.Estimated ? L.Estimated->Cycles : std::nullopt;
}

bool isInWord(char C) { return std::isalnum(uint8_t(C)) || C == '_' || C < 0; }

/// From the word in which \p Name first parts from \p Other.
size_t partingOf(std::string_view Name, std::string_view Other) {
  size_t At = std::ranges::mismatch(Name, Other).in1 - Name.begin();
  while (At > 0 && isInWord(Name[At - 1]))
    --At;
  return At;
}

/// The first whole word from \p From on.
std::string_view wordAt(std::string_view Name, size_t From) {
  const char *End = Name.data() + Name.size();
  const char *Start = std::find_if(Name.data() + From, End, isInWord);
  return Start == End
             ? Name.substr(From)
             : std::string_view(Start, std::find_if_not(Start, End, isInWord));
}

/// \p Alike have one short name, and are sorted by their full ones.
void addDifferences(std::span<const r::Function> Functions,
                    const std::vector<size_t> &Alike,
                    std::vector<std::string> &Names) {
  for (size_t At = 0; At < Alike.size(); ++At) {
    const r::Function &F = Functions[Alike[At]];
    std::vector<size_t> Partings;
    bool HasTwin = false;
    for (size_t Near : {At - 1, At + 1})
      if (Near < Alike.size() && Functions[Alike[Near]].Name != F.Name)
        Partings.push_back(partingOf(F.Name, Functions[Alike[Near]].Name));
      else
        HasTwin |= Near < Alike.size();
    std::ranges::sort(Partings);
    std::string Words;
    for (size_t Shown = 0; size_t From : Partings)
      if (std::string_view Word = wordAt(F.Name, From);
          std::exchange(Shown, From + 1) != From + 1)
        Words += (Words.empty() ? "" : ", ") +
                 clipped(std::string(Word), MaxDifference);
    if (!Partings.empty())
      Names[Alike[At]] += " ‹" + Words + "›";
    if (HasTwin && (F.Build.empty() || F.Build == r::AllBuilds))
      Names[Alike[At]] += " (" + F.File + ")";
  }
}

} // namespace

const r::Lowering *builtAmong(std::span<const r::Lowering *const> Lowerings,
                              std::optional<std::string> Cpu) {
  auto Built = std::ranges::find_if(Lowerings, &r::Lowering::IsAsBuilt);
  std::string Target = Built == Lowerings.end() ? "stock" : (*Built)->Target;
  auto Found = std::ranges::find_if(Lowerings, [&](const r::Lowering *L) {
    return L->Target == Target && L->Cpu == Cpu.value_or(L->Cpu);
  });
  return Found == Lowerings.end() ? nullptr : *Found;
}

std::optional<double> speedUp(const r::Lowering &L, const r::Lowering &Built) {
  if (!cyclesOf(L) || !cyclesOf(Built))
    return std::nullopt;
  return *cyclesOf(Built) / *cyclesOf(L);
}

std::string asSpeedUp(double SpeedUp) {
  double Factor = std::max(SpeedUp, 1 / SpeedUp);
  if (Factor < Level)
    return "the same";
  return fixedPoint(Factor, Factor < 1.1  ? 2
                            : Factor < 10 ? 1
                                          : 0) +
         (SpeedUp > 1 ? "× faster" : "× slower");
}

Standing standingOf(const r::Function &F) {
  std::vector<const r::Lowering *> All;
  for (const r::Lowering &L : F.Lowerings)
    if (L.AllWork || L.hasCounts())
      All.push_back(&L);
  Standing Out{.Calls = F.Calls};
  if (All.empty())
    return Out;
  const r::Lowering *Built = builtAmong(All);
  const r::Lowering &Basis = Built ? *Built : *All[0];
  Out.Basis = Basis.key();
  Out.Work = Basis.totalOfAll();
  Out.Cycles = cyclesOf(Basis);
  Out.CyclesLackCallees = Basis.Estimated && Basis.Estimated->LacksCallees;
  Out.IsAssumed = Basis.restsOnAssumption();
  if (Basis.AllWork)
    Out.NotCounted = Basis.notCounted();
  for (const r::Lowering *L : All) {
    Out.Understood = std::max(Out.Understood, L->explained());
    Out.Work.Macs = std::max(Out.Work.Macs, L->Total.Macs);
    std::optional<double> Own = speedUp(*L, Basis);
    if (Own && L->Cpu == Basis.Cpu && *Own > Out.SpeedUp.value_or(0)) {
      Out.SpeedUp = Own;
      Out.Best = *Own >= Level ? L->Target : "";
    }
  }
  return Out;
}

std::optional<Leanest>
leanestAmong(std::span<const r::Lowering *const> Lowerings) {
  std::multimap<uint64_t, const r::Lowering *> Order;
  for (const r::Lowering *L : Lowerings)
    if (r::Counts All = L->totalOfAll();
        L->AllWork || r::figureOf(*L, "bytes_loaded").known())
      Order.emplace(r::addCounts(All.BytesLoaded, All.BytesStored), L);
  auto Next =
      Order.empty() ? Order.end() : Order.upper_bound(Order.begin()->first);
  if (Next == Order.end())
    return std::nullopt;
  Leanest Out{{},
              Order.begin()->first,
              Next->first,
              std::ranges::any_of(Lowerings, &r::Lowering::restsOnAssumption)};
  for (auto Level = Order.begin(); Level != Next; ++Level)
    Out.Targets.push_back(Level->second->Target);
  return Out;
}

void passOnUnderstanding(std::span<const r::Function> Functions,
                         std::span<Standing> Standings) {
  std::map<std::pair<std::string_view, unsigned>, double> ByPlace;
  for (size_t Id = 0; Id < Functions.size(); ++Id)
    ByPlace[{Functions[Id].File, Functions[Id].Line}] =
        Standings[Id].Understood;
  for (size_t Id = 0; Id < Functions.size(); ++Id) {
    Standing &Own = Standings[Id];
    auto Basis = std::ranges::find(Functions[Id].Lowerings, Own.Basis,
                                   &r::Lowering::key);
    if (Basis == Functions[Id].Lowerings.end() || !Basis->AllWork)
      continue;
    double Understood = 0;
    for (const r::Callee &C : Basis->AllWork->Subprograms)
      if (auto Known = ByPlace.find({C.Where.File, C.Where.Line});
          C.Parent && Known != ByPlace.end())
        Understood += Known->second * double(C.Self.operations());
    if (Understood > 0)
      Own.Understood =
          std::max(Own.Understood,
                   Understood / double(Basis->AllWork->Total.operations()));
  }
}

std::vector<std::string> distinctNames(std::span<const r::Function> Functions) {
  std::vector<std::string> Names;
  std::map<std::string, std::vector<size_t>> ByName;
  for (const r::Function &F : Functions) {
    std::string Plain = withoutTypes(F.Name);
    // The innermost scope says most.
    if (size_t Last = Plain.rfind("::"); Last != Plain.npos)
      if (size_t Outer = Last ? Plain.rfind("::", Last - 1) : 0;
          Outer != Plain.npos)
        Plain.erase(0, Outer + 2);
    Names.push_back(titleOf(Plain.empty() ? F.Name : Plain, F.key()));
    ByName[Names.back()].push_back(Names.size() - 1);
  }
  for (auto &[Name, Alike] : ByName) {
    std::ranges::sort(Alike, {}, [&](size_t Id) {
      return std::tie(Functions[Id].Name, Functions[Id].File);
    });
    addDifferences(Functions, Alike, Names);
  }
  // One word may stand at different places in two names.
  std::map<std::string, unsigned> Seen;
  for (std::string &Name : Names)
    if (unsigned Number = ++Seen[Name]; Number > 1)
      Name += " #" + std::to_string(Number);
  return Names;
}

} // namespace matlens
