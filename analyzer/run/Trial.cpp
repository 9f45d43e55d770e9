#include "analyzer/run/Trial.h"

#include "analyzer/process/Child.h"
#include "analyzer/run/Compare.h"
#include "analyzer/run/Jit.h"
#include "analyzer/run/Literal.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

#include <csignal>
#include <cstring>
#include <ctime>
#include <sys/time.h>
#include <unistd.h>

using namespace llvm;
using matlens::report::Verdict;
using matlens::report::Verification;

namespace matlens::run {
namespace {

/// How many cases may be drawn for each valid one that is needed, and how many
/// more for learning the alignment of the pointers.
constexpr unsigned DrawsPerCase = 16, SpareDraws = 64;
/// A case with more work than this has drawn a bound badly.
constexpr uint64_t MaxWork = 1 << 29;
/// Each case that is asked for lets a long one do this much more work.
constexpr uint64_t LongWorkPerCase = 200'000;
constexpr unsigned MaxLongBounds = 6;

/// The child may die at any moment. So before each step it writes, as a line of
/// JSON, what the result is if it does, and the parent believes the last line.
class Journal {
public:
  explicit Journal(raw_ostream &Stream) : Stream(Stream) {}

  void write(Verdict Result, const Twine &Reason) {
    json::Value Line = json::Array{to_underlying(Result), Reason.str(), Cases,
                                   LargestError,          ShareOfBound, RanOn};
    Stream << formatv("{0}\n", Line).str();
  }

  static Verification read(StringRef Output) {
    StringRef Complete = Output.substr(0, Output.rfind('\n'));
    std::optional<json::Value> Line = expectedToOptional(
        json::parse(Complete.substr(Complete.rfind('\n') + 1)));
    if (!Line)
      return {};
    const json::Array &Fields = *Line->getAsArray();
    return {.Result = static_cast<Verdict>(*Fields[0].getAsInteger()),
            .RanOn = Fields[5].getAsString()->str(),
            .Reason = Fields[1].getAsString()->str(),
            .Cases = static_cast<unsigned>(*Fields[2].getAsInteger()),
            .LargestError = Fields[3].getAsNumber(),
            .ShareOfBound = Fields[4].getAsNumber()};
  }

  std::string RanOn;
  unsigned Cases = 0;
  std::optional<double> LargestError, ShareOfBound;

private:
  raw_ostream &Stream;
};

/// Ends the process with SIGVTALRM after this much of its own processor time,
/// which does not depend on how busy the machine is. 0 cancels.
void limitProcessorTime(time_t Seconds) {
  itimerval Timer{.it_value = {.tv_sec = Seconds}};
  setitimer(ITIMER_VIRTUAL, &Timer, nullptr);
}

/// Both programs, compiled, and what they share.
struct Trial {
  Memory &Mem;
  Inputs &In;
  Machine &State;
  Watcher &Watch;
  LLVMContext &Context;
  EntryPoint Literal;
  Candidate &Lowered;
};

/// Runs the lowered code on the case that the literal reading has just drawn.
/// Ends the process if it is wrong.
Error runLowered(const Trial &T, const std::string &Case, time_t Seconds,
                 Journal &Log) {
  T.Watch.Object = [&](const std::string &Fault) {
    Log.write(Verdict::Wrong, Fault + " (" + Case + ")");
    _exit(0);
  };
  for (Candidate::Run &Run : T.Lowered.Runs) {
    Log.write(Verdict::Wrong, Case);
    limitProcessorTime(Seconds);
    Error Failed = Run();
    limitProcessorTime(0);
    Log.write(Verdict::NotRun, "the literal reading did not finish");
    if (Failed)
      return Failed;
    if (!T.Lowered.Postponed.empty())
      continue;

    Comparison Found = compare(T.Mem, T.Context);
    if (!Found.Difference.empty())
      T.Watch.Object(Found.Difference);
    Log.LargestError = std::max(Log.LargestError, Found.LargestError);
    Log.ShareOfBound = std::max(Log.ShareOfBound, Found.ShareOfBound);
  }
  return Error::success();
}

/// Runs the case that T.In has begun. Returns why it is no evidence, if it is
/// not.
Expected<StringRef> runCase(const Trial &T, const Twine &Name, uint64_t Limit,
                            Journal &Log) {
  T.State.beginCase(Limit);
  std::clock_t Start = std::clock();
  T.Literal();
  time_t Seconds = 2 + 50 * (std::clock() - Start) / CLOCKS_PER_SEC;
  if (StringRef Undefined = T.State.endCase(); !Undefined.empty())
    return Undefined;
  T.In.endCase();
  if (Error E = runLowered(T, (T.In.describeCase() + "; " + Name).str(),
                           Seconds, Log))
    return E;

  // A case that could hardly have failed is no evidence.
  Coverage Seen = coverageOf(T.Mem);
  T.In.noteResult(Seen.WrittenBytes != 0);
  if (Seen.WrittenBytes == 0)
    return "it has no result";
  if (2 * Seen.KnownBytes < Seen.WrittenBytes)
    return "most results are poison or depend on rounding";
  ++Log.Cases;
  return "";
}

/// Code that is blocked for the cache differs only at large sizes. So each loop
/// bound in turn grows fourfold, for as long as the next case looks affordable.
Error runLongCases(const Trial &T, const VerifyOptions &Opts, Journal &Log) {
  uint64_t Budget = Opts.Cases * LongWorkPerCase;
  unsigned Number = 0;
  for (unsigned Bound : seq(std::min(T.In.bounds(), MaxLongBounds))) {
    uint64_t Before = Budget;
    for (uint64_t Size : {17, 67, 270, 1080}) {
      T.In.beginCase(Number++);
      T.In.lengthen(Bound, Size);
      if (Error E =
              runCase(T,
                      formatv("long case {0} of seed {1}", Number, Opts.Seed),
                      Budget, Log)
                  .takeError())
        return E;
      uint64_t Work = std::max<uint64_t>(T.State.work(), 1);
      if (std::max(Work, Work / std::exchange(Before, Work) * Work) > Budget)
        break;
    }
  }
  return Error::success();
}

Error runCases(const Trial &T, const VerifyOptions &Opts, Journal &Log) {
  unsigned Needed = std::max(Opts.Cases, 1U);
  uint64_t Draws = uint64_t(Needed) * DrawsPerCase + SpareDraws;
  std::map<StringRef, unsigned> Discarded;
  Log.write(Verdict::NotRun, "the literal reading did not finish");
  for (unsigned Number = 0; Number < Draws && Log.Cases < Needed; ++Number) {
    T.In.beginCase(Number);
    Expected<StringRef> Flaw =
        runCase(T, formatv("case {0} of seed {1}", Number + 1, Opts.Seed),
                MaxWork, Log);
    if (!Flaw)
      return Flaw.takeError();
    if (!Flaw->empty())
      ++Discarded[*Flaw];
  }
  unsigned Valid = Log.Cases;
  if (Valid == Needed)
    if (Error E = runLongCases(T, Opts, Log))
      return E;
  if (!T.Lowered.Postponed.empty()) {
    Log.Cases = 0;
    return createStringError(T.Lowered.Postponed);
  }
  if (Valid == Needed)
    return Error::success();
  return createStringError(formatv(
      "only {0} of {1} cases were valid, and {2} are needed; mostly {3}", Valid,
      Draws, Needed, max_element(Discarded, less_second())->first));
}

Error prepareAndRun(const Module &Original, StringRef Symbol,
                    const VerifyOptions &Opts, Arithmetic Rules,
                    Preparation Prepare, Journal &Log) {
  Log.write(Verdict::NotRun, "the literal reading could not be compiled");
  Expected<Memory> Mem = Memory::reserve();
  if (!Mem)
    return Mem.takeError();
  Expected<Harness> H = harnessOriginal(Original, Symbol, Opts, *Mem);
  if (!H)
    return H.takeError();
  makeExplicit(*H->Program, Opts);
  Inputs In(*H, *Mem, Opts.Seed);
  Machine State(*H->Program, *Mem, In, Opts.Order,
                {.MatrixUnit = Opts.MatrixUnit,
                 .Narrow = Opts.Narrow,
                 .Vulkan = Rules == Arithmetic::Vulkan});
  Expected<EntryPoint> Literal = compileLiteral(*H->Program, State);
  if (!Literal)
    return Literal.takeError();

  Log.write(Verdict::NotRun, "the lowered code could not be compiled");
  Watcher Watch{*Mem};
  Expected<Candidate> Lowered = Prepare(*H, Watch);
  if (!Lowered)
    return Lowered.takeError();
  Log.RanOn = Lowered->RanOn;

  return runCases(
      {*Mem, In, State, Watch, Original.getContext(), *Literal, *Lowered}, Opts,
      Log);
}

/// Amends the journal's last word for a child that did not finish.
void explainDeath(Verification &V, const ChildOutcome &Outcome) {
  bool InLoweredCode = V.Result == Verdict::Wrong;
  auto DiedOf = [&](int Signal) { return Outcome.Cause == strsignal(Signal); };
  if (InLoweredCode && DiedOf(SIGVTALRM)) {
    V.Reason = "it does not return (" + V.Reason + ")";
  } else if (InLoweredCode && any_of(std::array{SIGSEGV, SIGBUS, SIGILL, SIGFPE,
                                                SIGTRAP, SIGABRT},
                                     DiedOf)) {
    V.Reason = "it crashes: " + Outcome.Cause + " (" + V.Reason + ")";
  } else {
    // The time limit, or a signal from outside, says nothing of the code.
    V.Result = Verdict::NotRun;
    if (InLoweredCode || V.Reason.empty())
      V.Reason = "the run did not finish";
    V.Reason += ": " + Outcome.Cause;
  }
}

} // namespace

Verification runTrial(const Module &Original, StringRef Symbol,
                      const VerifyOptions &Opts, Arithmetic Rules,
                      Preparation Prepare) {
  ChildOutcome Outcome = runInChild(
      [&](raw_ostream &Stream) {
        Journal Log(Stream);
        if (Error E =
                prepareAndRun(Original, Symbol, Opts, Rules, Prepare, Log))
          Log.write(Verdict::NotRun, toString(std::move(E)));
        else
          Log.write(Verdict::Ok, "");
      },
      {.Time = Opts.TimeLimit});
  Verification V = Journal::read(Outcome.Output);
  if (Outcome.How != ChildOutcome::Finished)
    explainDeath(V, Outcome);
  V.Seed = Opts.Seed;
  if (V.Result == Verdict::NotRun)
    V.RanOn.clear();
  return V;
}

} // namespace matlens::run
