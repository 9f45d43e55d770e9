// The steps that call: into a definition, or to a library whose meaning is
// documented. Any other call is named as not counted.

#include "analyzer/count/walk/Walker.h"

#include "analyzer/count/Blas.h"
#include "analyzer/count/LibraryCalls.h"
#include "lowering/support/Demangle.h"

#include "llvm/IR/InlineAsm.h"

using namespace llvm;
using Kind = matlens::report::Assumption::Kind;

namespace matlens::walk {

/// Each call takes several frames of this process's own stack.
static constexpr unsigned MaxCallDepth = 200;

Walker::Frame &Walker::frameOf(const Program &Own) {
  auto [Entry, IsNew] = Frames.try_emplace(&Own);
  Frame &F = Entry->second;
  if (IsNew) {
    F.Code = &Own;
    F.Slots.resize(Own.Formats.size());
    for (auto [Into, Fixed] : Own.Constants)
      F.Slots[Into] = Given.constant(*Fixed);
  }
  return F;
}

const Function *Walker::functionAt(const Scalar &Pointer) {
  Ahead.pin(Pointer.movesAt());
  return dyn_cast_or_null<Function>(Given.object(Pointer.Base).Origin);
}

bool Walker::enter(const Function *Callee, Frame &Caller, const CallSite &Site,
                   ArrayRef<Scalar> Arguments, Path &P) {
  const Function *Definition = Callee ? Code.definitionOf(*Callee) : nullptr;
  if (!Definition || isOverBudget() || CallDepth == MaxCallDepth)
    return false;
  std::shared_ptr<const Program> Own = Code.programOf(*Definition);
  Frame &F = frameOf(*Own);
  if (F.IsRunning)
    return false;
  auto [Entry, IsNew] =
      Callees.try_emplace({Caller.Context, &Site, Own.get()}, Contexts.size());
  if (IsNew) {
    Steps += Own->Counters / 8;
    Contexts.push_back(
        {Own, Caller.Context, Site.Call,
         Contexts.back().FirstCounter + Contexts.back().Code->Counters});
  }
  F.Context = Entry->second;
  for (auto [A, First] : zip(Definition->args(), Own->Parameters))
    for (unsigned Lane : seq(lanesOf(A.getType())))
      F.Slots[First + Lane] =
          Arguments.empty() ? Scalar() : Arguments.consume_front();

  Steps += 8;
  P.Block = 0;
  P.Values.clear();
  F.IsRunning = true;
  ++CallDepth;
  P = std::move(walkBody(F, 0, std::move(P)).Out[0]);
  --CallDepth;
  F.IsRunning = false;
  return true;
}

void Walker::callBlas(Frame &F, const CallSite &Site, const BlasCall &Routine,
                      Path &P) {
  Spot Here{F.Context, Site.Call};
  BlasWork Done = Routine.work([&](unsigned Number, unsigned Bits) {
    if (Number >= Site.Arguments.size())
      return uint64_t{0};
    const Scalar &Passed = F.Slots[Site.Arguments[Number]];
    return amountOf(Routine.ByReference
                        ? load(P, Passed, {.Bits = uint8_t(Bits)}, &Passed)
                        : Passed,
                    Here);
  });
  for (auto [Number, Amount] :
       enumerate(std::array{Done.Flops, Done.BytesRead, Done.BytesWritten})) {
    count(F, P, Site.Counter + Number, Amount);
    P.Work = report::addCounts(P.Work, Amount);
  }
}

bool Walker::callLibrary(Frame &F, const CallSite &Site, StringRef Name,
                         Path &P) {
  auto Return = [&](const Scalar &Result) {
    P.Values = {Result};
    return true;
  };
  auto Allocate = [&] {
    ObjectId Fresh = Given.allocation(*Site.Call, F.Context);
    P.Stored.erase(Fresh);
    return Scalar::of(0, Fresh);
  };
  if (std::optional<BlasCall> Routine = findBlasCall(Name)) {
    callBlas(F, Site, *Routine, P);
    return true;
  }
  switch (libraryEffectOf(Name)) {
  case LibraryEffect::None:
    return true;
  case LibraryEffect::Allocates:
    return Return(Allocate());
  case LibraryEffect::AllocatesInto:
    if (!Site.Arguments.empty())
      store(P, F.Slots[Site.Arguments[0]], F.Code->Formats[Site.Arguments[0]],
            Allocate());
    return Return(Scalar::of(0));
  // Setting up a static local is no work of a usual call.
  case LibraryEffect::BeginsStatic:
    BeforeStatics.push_back(P);
    return Return(Scalar::of(1));
  case LibraryEffect::EndsStatic:
    if (!BeforeStatics.empty() && !Site.Arguments.empty()) {
      const Path &Before = BeforeStatics.back();
      std::tie(P.Done, P.Work) = std::tie(Before.Done, Before.Work);
      BeforeStatics.pop_back();
      store(P, F.Slots[Site.Arguments[0]], {.Bits = 8}, Scalar::of(1));
    }
    return true;
  case LibraryEffect::Unknown:
    return callOpenMp(F, Site, Name, P);
  }
}

void Walker::callAssembly(Frame &F, const CallSite &Site, Path &P) {
  StringRef Text =
      cast<InlineAsm>(Site.Call->getCalledOperand())->getAsmString().trim();
  if (Text.contains("cpuid")) {
    P.Values.assign(MaxLanes, Scalar::of(0));
    doubt(Kind::Processor, {});
  } else if (Text.empty() || StringRef("#/@;").contains(Text[0])) {
    // Such a barrier hands its operand through.
    if (Site.Arguments.size() == 1)
      P.Values = {F.Slots[Site.Arguments[0]]};
  } else {
    doubt(Kind::Call, {F.Context, Site.Call}, "inline assembly");
  }
}

void Walker::leaveUncounted(Frame &F, const CallSite &Site,
                            const Function *Callee, Path &P) {
  const Function *Definition = Callee ? Code.definitionOf(*Callee) : nullptr;
  bool Recurses = Definition && !isOverBudget() &&
                  frameOf(*Code.programOf(*Definition)).IsRunning;
  if (BeforeStatics.empty() && !Site.Call->doesNotReturn() &&
      !Doubted.contains(
          {Recurses ? Kind::Recursion : Kind::Call, F.Context, Site.Call}))
    doubt(Recurses ? Kind::Recursion : Kind::Call, {F.Context, Site.Call},
          Callee ? shortName(Callee->getName()) : "");
  // A local that is 0 and is handed over is there to take a result.
  for (Slot Argument : Site.Arguments) {
    const Scalar &Pointer = F.Slots[Argument];
    if (!isa_and_nonnull<AllocaInst>(Given.object(Pointer.Base).Origin))
      continue;
    for (const Cell &C :
         to_vector<1>(P.Stored.within({Pointer.Base, 0}, Memory::Farthest)))
      if (C.Content.isNumber() && C.Content.Number <= 0)
        P.Stored.erase(C.At, C.Bytes);
  }
}

void Walker::call(Frame &F, const CallSite &Site, Path &P) {
  const CallBase &Call = *Site.Call;
  const Function *Callee = functionAt(F.Slots[Site.Callee]);
  SmallVector<Scalar, 8> Arguments;
  for (auto [Argument, First] : zip(Call.args(), Site.Arguments))
    for (unsigned Lane : seq(lanesOf(Argument->getType())))
      Arguments.push_back(F.Slots[First + Lane]);

  P.Values.clear();
  bool IsFollowed = true;
  // A program's own `operator new` or `free` is no data work either.
  bool IsPlumbing =
      Callee && libraryEffectOf(Callee->getName()) != LibraryEffect::Unknown;
  if (Call.isInlineAsm())
    callAssembly(F, Site, P);
  else if (IsPlumbing || !enter(Callee, F, Site, Arguments, P))
    IsFollowed = Callee && callLibrary(F, Site, Callee->getName(), P);
  if (!IsFollowed)
    leaveUncounted(F, Site, Callee, P);

  for (unsigned Lane : seq(Site.Result ? lanesOf(Call.getType()) : 0)) {
    Slot Result = Site.Result + Lane;
    if (Lane < P.Values.size() &&
        (P.Values[Lane].IsKnown || P.Values[Lane].Why.namesInput()))
      F.Slots[Result] = P.Values[Lane];
    else if (Callee && !IsFollowed && Call.getType()->isIntegerTy())
      F.Slots[Result] =
          Given.opaque(&F.Slots[Result], 0, F.Code->Formats[Result],
                       Ahead.depth(), shortName(Callee->getName()) + "()");
    else
      F.Slots[Result] = opaque(F, Result, Ahead.depth());
  }
}

} // namespace matlens::walk
