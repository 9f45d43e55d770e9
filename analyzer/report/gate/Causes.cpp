#include "analyzer/report/gate/Causes.h"

#include "analyzer/report/gate/TreeChanges.h"
#include "analyzer/support/Strings.h"

#include <deque>

namespace matlens::report {
namespace {

constexpr size_t MaxNamedCalls = 3;

uint64_t excess(uint64_t Of, uint64_t Over) { return Of - std::min(Of, Over); }

uint64_t growthOf(const Work &Before, const Work &After) {
  return addCounts(excess(After.operations(), Before.operations()),
                   excess(After.arithmetic(), Before.arithmetic()));
}

uint64_t growthOf(const Row *Was, const Row &Now) {
  return growthOf(Was ? Was->Done : Work(), Now.Done);
}

/// Whether an operation handles a good deal fewer elements than it did.
bool hasNarrowed(const Work &Before, const Work &After) {
  auto Falls = [](double Amount, double Operations, double AmountNow,
                  double OperationsNow) {
    return Operations > 0 && AmountNow >= Amount &&
           1.5 * AmountNow * Operations < Amount * OperationsNow;
  };
  auto Bytes = [](const Work &W) {
    return double(W.BytesLoaded) + double(W.BytesStored);
  };
  auto Accesses = [](const Work &W) {
    return double(W.Loads) + double(W.Stores);
  };
  return Falls(double(Before.arithmetic()), double(Before.Compute),
               double(After.arithmetic()), double(After.Compute)) ||
         Falls(Bytes(Before), Accesses(Before), Bytes(After), Accesses(After));
}

std::string callsOf(std::vector<std::string> Names) {
  Names.erase(std::ranges::unique(Names).begin(), Names.end());
  if (Names.size() > MaxNamedCalls)
    Names.resize(MaxNamedCalls);
  return "`" + joined(Names, "`, `") + "`";
}

/// What can be said of an edit from its two rows alone; empty if nothing.
std::string describeEdit(const Row *Was, const Row &Now) {
  const Row &Old = Was ? *Was : Row();
  if (Now.Bounds.size() > Old.Bounds.size())
    return "the loop is new";
  if (Now.Products > Old.Products)
    return moreProducts(Now.Products - Old.Products);
  std::vector<std::string> Added;
  std::ranges::set_difference(Now.Calls, Old.Calls, std::back_inserter(Added));
  if (!Added.empty())
    return "a new call of " + callsOf(Added);
  if (auto [Bound, OldBound] = std::ranges::mismatch(Now.Bounds, Old.Bounds);
      Bound != Now.Bounds.end() && *OldBound > 0 && *Bound > *OldBound)
    return "the loop has a wider bound, " + std::to_string(*Bound) + " for " +
           std::to_string(*OldBound);
  return "";
}

struct Edit : Cause {
  const Row *Was = nullptr, *Now = nullptr;
  /// The part of its work that is in rows which had work before.
  Work KeptBefore, KeptAfter;

  void charge(const Work &Old, const Work &New) {
    Before += Old;
    After += New;
    if (Old == Work() || New == Work())
      return;
    KeptBefore += Old;
    KeptAfter += New;
  }

  /// For one of which describeEdit() says nothing.
  std::string describeByWork() const {
    if (!Was)
      return "the line is new";
    bool RunsMore =
        addsArithmetic() ||
        (After.arithmetic() == 0 && After.BytesStored > Before.BytesStored);
    if (RunsMore && Now->LoopsEnd > Now->Line)
      return "the loop has a wider bound";
    if (RunsMore && !Now->Calls.empty())
      return "the call of " + callsOf(Now->Calls) + " does more work";
    if (Now->Done.arithmetic() > Was->Done.arithmetic())
      return "the line has more arithmetic";
    return RunsMore && Now->Done == Work()
               ? "the line has changed, and other code runs more often"
               : "the line has changed";
  }
};

/// A new frame beside its old self.
struct Aligned {
  const Frame *Old = nullptr, *New = nullptr;
  /// By row.
  std::vector<const Row *> Was;
  std::map<unsigned, Edit *> Edits;
  /// By row: the outermost loop around it, and the outermost that is edited.
  std::vector<std::optional<unsigned>> Nest;
  std::vector<Edit *> EditedLoop;
};

class CauseFinder {
public:
  CauseFinder(const Summary &Old, const Summary &New) : Old(Old), New(New) {
    for (auto [Before, After] : matchFrames(Old.Frames, New.Frames))
      if (After) {
        Frames.push_back({Before, After});
        findEdits(Frames.back());
        findLoops(Frames.back());
      }
  }

  std::vector<Cause> run() {
    for (unsigned Id = 0; Id < Frames.size(); ++Id)
      for (unsigned Number = 0; Number < Frames[Id].Was.size(); ++Number)
        charge(Id, Number);
    if (Unexplained.Now)
      Edits.push_back(Unexplained);
    for (Edit &E : Edits)
      if (E.Text.empty())
        E.Text = E.describeByWork();
    addEffects();
    std::vector<Cause> InOrder;
    std::set<const Edit *> Listed;
    for (const Aligned &In : Frames)
      for (const auto &[Number, Own] : In.Edits)
        if (Listed.insert(Own).second)
          InOrder.push_back(*Own);
    if (Unexplained.Now)
      InOrder.push_back(Edits.back());
    return InOrder;
  }

private:
  /// A line that several paths reach is one edit, and so is a bound that
  /// several loops share.
  Edit &editAt(const Aligned &In, unsigned Number, const std::string &Text) {
    const Row &Now = In.New->Rows[Number], *Was = In.Was[Number];
    Location Where{In.New->File, Now.Line};
    bool IsBound = Was && Was->Bounds.size() == Now.Bounds.size() &&
                   Was->Bounds != Now.Bounds && !Text.empty();
    Edit *&Own = Known[IsBound ? Location{Text} : Where];
    if (!Own)
      Own = &Edits.emplace_back(Edit{{.Where = Where,
                                      .Text = Text,
                                      .IsEdit = true,
                                      .LastLine = Now.LoopsEnd},
                                     Was,
                                     &Now});
    return *Own;
  }

  void findEdits(Aligned &In) {
    const std::vector<Row> &Rows = In.New->Rows;
    In.Was.resize(Rows.size());
    if (!In.Old)
      return;
    std::map<unsigned, std::string> Texts;
    // By the row that follows them.
    std::map<unsigned, Work> Gone;
    unsigned Next = 0;
    for (auto [Was, Now] : matchRows(In.Old->Rows, Rows)) {
      if (!Now) {
        Gone[std::min<unsigned>(Next, Rows.size() - 1)] += Was->Done;
        continue;
      }
      if (!Was || Was->Code != Now->Code)
        Texts[Next] = describeEdit(Was, *Now);
      In.Was[Next++] = Was;
    }

    if (In.New->Restricted < In.Old->Restricted) {
      In.Edits[0] = &editAt(In, 0, "a parameter is no longer `restrict`");
      In.Edits[0]->LosesRestrict = true;
    }
    for (const auto &[Number, Text] : Texts)
      if (!Text.empty())
        In.Edits.emplace(Number, &editAt(In, Number, Text));
    // A line often changes only because its neighbour does. Such lines are one
    // edit, which stands on the one that has grown most.
    auto Join = [&](unsigned Number, const std::string &Text) -> Edit & {
      bool AddsWork = !In.Was[Number] && Rows[Number].Done != Work();
      for (unsigned Near : {Number, Number - 1, Number + 1})
        if (auto Found = In.Edits.find(Near);
            Found != In.Edits.end() &&
            (Near == Number || !AddsWork || Found->second->Text.empty()))
          return *(In.Edits[Number] = Found->second);
      return *(In.Edits[Number] = &editAt(In, Number, Text));
    };
    for (const auto &[Number, Text] : Texts) {
      Edit &Own = Join(Number, Text);
      if (const Row *Was = In.Was[Number];
          Own.Text.empty() && !Own.Now->isLoop() &&
          std::pair(growthOf(Was, Rows[Number]), !Was) >
              std::pair(growthOf(Own.Was, *Own.Now), !Own.Was)) {
        std::tie(Own.Was, Own.Now) = std::pair(Was, &Rows[Number]);
        Own.Where.Line = Own.Now->Line;
        Own.LastLine = Own.Now->LoopsEnd;
      }
    }
    for (const auto &[Number, Done] : Gone)
      Join(Number, "a line that stood before this one is gone").Before += Done;
  }

  static void findLoops(Aligned &In) {
    const std::vector<Row> &Rows = In.New->Rows;
    unsigned Nest = 0, Edited = 0;
    auto Encloses = [&](unsigned Loop, unsigned Number) {
      return Rows[Loop].LoopsEnd >= Rows[Number].Line;
    };
    auto IsEdited = [&](unsigned Number) {
      return In.Edits.contains(Number) &&
             (!In.Was[Number] || In.Was[Number]->Code != Rows[Number].Code);
    };
    for (unsigned Number = 0; Number < Rows.size(); ++Number) {
      if (!Encloses(Nest, Number))
        Nest = Number;
      if (!Encloses(Edited, Number) || !IsEdited(Edited))
        Edited = Number;
      In.Nest.push_back(Encloses(Nest, Number) ? std::optional(Nest)
                                               : std::nullopt);
      In.EditedLoop.push_back(IsEdited(Edited) ? In.Edits[Edited] : nullptr);
    }
  }

  /// An edit that decides how often the row runs or what it does: that of a
  /// loop around it, its own, or else that of a call on the way to it.
  Edit *editAround(unsigned Id, unsigned Number) {
    const Aligned &In = Frames[Id];
    Edit *Own = In.EditedLoop[Number];
    // Other template arguments change a callee's lines from outside.
    if (Id == 0 || (Own && In.Old->Path.back() == In.New->Path.back()))
      return Own;
    auto [Outer, IsNew] = AroundCalls.try_emplace(Id);
    if (IsNew)
      for (unsigned Call : In.New->CalledFrom)
        if (!Outer->second)
          Outer->second = editAround(In.New->Parent, Call);
    return Outer->second ? Outer->second : Own;
  }

  /// An edit that may have changed the row from afar: one in the same nest, a
  /// lost `restrict`, or else the last before it.
  Edit *editNear(unsigned Id, unsigned Number) {
    for (; Id != 0 && Frames[Id].Edits.empty(); Id = Frames[Id].New->Parent)
      Number = *Frames[Id].New->CalledFrom.begin();
    const Aligned &In = Frames[Id];
    if (In.Edits.empty())
      return Edits.empty() || !Frames[Id].Old ? nullptr : &Edits.front();
    auto After = In.Edits.lower_bound(Number);
    auto Before = After == In.Edits.begin() ? After : std::prev(After);
    for (auto Near : {Before, After})
      if (Near != In.Edits.end() && In.Nest[Number] &&
          In.Nest[Near->first] == In.Nest[Number])
        return Near->second;
    Edit *First = In.Edits.begin()->second;
    return First->LosesRestrict ? First : Before->second;
  }

  void charge(unsigned Id, unsigned Number) {
    const Aligned &In = Frames[Id];
    const Row &Now = In.New->Rows[Number];
    Work Before = In.Was[Number] ? In.Was[Number]->Done : Work();
    if (Before == Now.Done)
      return;
    Edit *Own = editAround(Id, Number);
    if (!Own && OtherSettings.empty())
      Own = editNear(Id, Number);
    if (!Own) {
      Own = &Unexplained;
      if (uint64_t Growth = growthOf(Before, Now.Done);
          !Own->Now || Growth > MostUnexplained) {
        MostUnexplained = Growth;
        *Own = {{{In.New->File, Now.Line},
                 describeUnexplained(In),
                 Own->Before,
                 Own->After},
                nullptr,
                &Now,
                Own->KeptBefore,
                Own->KeptAfter};
      }
    }
    Own->charge(Before, Now.Done);
  }

  std::string describeUnexplained(const Aligned &In) const {
    if (!OtherSettings.empty())
      return OtherSettings;
    if (!In.Old)
      return "`" + In.New->Path.back() +
             "` did no work that was counted before";
    return "the cause is not known: no line has changed, so a flag, a header "
           "or the compiler may have";
  }

  static unsigned raisedNests(const Summary &S) {
    auto IsRaised = [](const Decision &D) {
      return D.Kind == DecisionKind::Loops && D.Taken;
    };
    unsigned Count = std::ranges::count_if(S.Decisions, IsRaised);
    for (const ExpressionSummary &E : S.Expressions)
      Count += std::ranges::count_if(E.Decisions, IsRaised);
    return Count;
  }

  /// Why the last loop that starts before the cause is left alone.
  const Decision *refusalNear(const Cause &C) const {
    const Decision *Nearest = nullptr;
    for (const Decision &D : New.Decisions)
      if (D.declines(DecisionKind::Loops) &&
          (!Nearest || (D.Where.Line <= C.Where.Line &&
                        D.Where.Line > Nearest->Where.Line)))
        Nearest = &D;
    return Nearest;
  }

  /// Says what the compiler has made of each cause.
  void addEffects() {
    auto Largest = std::ranges::max_element(Edits, {}, &Cause::growth);
    for (Edit &E : Edits) {
      bool IsLargest = &E == &*Largest;
      if (const Decision *Why = refusalNear(E);
          IsLargest && Why && raisedNests(New) < raisedNests(Old))
        E.Text += "; the nest at line " + std::to_string(Why->Where.Line) +
                  " is no longer raised (" + Why->Cause + ")";
      else if ((E.Was || !E.addsArithmetic()) &&
               hasNarrowed(E.KeptBefore, E.KeptAfter) &&
               hasNarrowed(E.Before, E.After))
        E.Text += "; less of the code is vectorized";
      if (IsLargest && Old.Name != New.Name)
        E.Text += "; the function was " + Old.Name;
    }
  }

  const Summary &Old, &New;
  const std::string OtherSettings = describeOtherSettings(Old, New);
  std::vector<Aligned> Frames;
  std::deque<Edit> Edits;
  std::map<Location, Edit *> Known;
  /// By frame.
  std::map<unsigned, Edit *> AroundCalls;
  Edit Unexplained;
  uint64_t MostUnexplained = 0;
};

} // namespace

uint64_t Cause::growth() const { return growthOf(Before, After); }

std::vector<Cause> findCauses(const Summary &Old, const Summary &New) {
  if (Old.Frames.empty() || New.Frames.empty())
    return {};
  return CauseFinder(Old, New).run();
}

std::string describeOtherSettings(const Summary &Old, const Summary &New) {
  if (Old.Cpu != New.Cpu)
    return "the CPU is " + New.Cpu + ", and was " + Old.Cpu;
  if (Old.Target != New.Target)
    return "the target is " + New.Target + ", and was " + Old.Target;
  if (Old.Sizes != New.Sizes && !Old.Sizes.empty() && !New.Sizes.empty())
    return "the sizes are " + New.Sizes + ", and were " + Old.Sizes;
  return "";
}

} // namespace matlens::report
