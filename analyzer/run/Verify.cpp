#include "analyzer/run/Verify.h"

#include "analyzer/process/Child.h"
#include "analyzer/run/Compare.h"
#include "analyzer/run/Jit.h"
#include "analyzer/run/Literal.h"
#include "analyzer/run/Watch.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

#include <csignal>
#include <cstring>
#include <ctime>
#include <sys/time.h>
#include <unistd.h>

using namespace llvm;
using namespace matlens::run;
using matlens::report::Verdict;
using matlens::report::Verification;

namespace matlens {
namespace {

/// How many cases may be drawn for each valid one that is needed, and how many
/// more for learning the alignment of the pointers.
constexpr unsigned DrawsPerCase = 16, SpareDraws = 64;

/// The child may die at any moment. So before each step it writes, as a line of
/// JSON, what the result is if it does, and the parent believes the last line.
class Journal {
public:
  explicit Journal(raw_ostream &Stream) : Stream(Stream) {}

  void write(Verdict Result, const Twine &Reason) {
    json::Value Line = json::Array{to_underlying(Result), Reason.str(), Cases,
                                   LargestError, ShareOfBound};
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
            .Reason = Fields[1].getAsString()->str(),
            .Cases = static_cast<unsigned>(*Fields[2].getAsInteger()),
            .LargestError = Fields[3].getAsNumber(),
            .ShareOfBound = Fields[4].getAsNumber()};
  }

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
  EntryPoint Literal, Lowered;
};

/// Runs the lowered code on the case that the literal reading has just drawn.
/// Ends the process if it is wrong.
Error runLowered(const Trial &T, const std::string &Case, time_t Seconds,
                 Journal &Log) {
  if (Error E = T.Mem.install())
    return E;
  T.Watch.Object = [&](const std::string &Fault) {
    Log.write(Verdict::Wrong, Fault + " (" + Case + ")");
    _exit(0);
  };
  Log.write(Verdict::Wrong, Case);
  limitProcessorTime(Seconds);
  T.Lowered();
  limitProcessorTime(0);
  Log.write(Verdict::NotRun, "the literal reading did not finish");

  Comparison Found = compare(T.Mem, T.Context);
  if (!Found.Difference.empty())
    T.Watch.Object(Found.Difference);
  Log.LargestError = std::max(Log.LargestError, Found.LargestError);
  Log.ShareOfBound = std::max(Log.ShareOfBound, Found.ShareOfBound);
  return Error::success();
}

Error runCases(const Trial &T, const VerifyOptions &Opts, Journal &Log) {
  unsigned Needed = std::max(Opts.Cases, 1U);
  uint64_t Draws = uint64_t(Needed) * DrawsPerCase + SpareDraws;
  std::map<StringRef, unsigned> Discarded;
  Log.write(Verdict::NotRun, "the literal reading did not finish");
  for (unsigned Number = 0; Number < Draws && Log.Cases < Needed; ++Number) {
    T.In.beginCase(Number);
    T.State.beginCase();
    std::clock_t Start = std::clock();
    T.Literal();
    time_t Seconds = 2 + 50 * (std::clock() - Start) / CLOCKS_PER_SEC;
    if (StringRef Undefined = T.State.endCase(); !Undefined.empty()) {
      ++Discarded[Undefined];
      continue;
    }
    T.In.endCase();

    std::string Case = formatv("{0}; case {1} of seed {2}", T.In.describeCase(),
                               Number + 1, Opts.Seed);
    if (Error E = runLowered(T, Case, Seconds, Log))
      return E;
    // A case that could hardly have failed is no evidence.
    Coverage Seen = coverageOf(T.Mem);
    if (Seen.WrittenBytes == 0) {
      ++Discarded["it has no result"];
      T.In.widen();
    } else if (2 * Seen.KnownBytes < Seen.WrittenBytes) {
      ++Discarded["most results are poison or depend on rounding"];
    } else {
      ++Log.Cases;
    }
  }
  if (Log.Cases == Needed)
    return Error::success();
  return createStringError(formatv(
      "only {0} of {1} cases were valid, and {2} are needed; mostly {3}",
      Log.Cases, Draws, Needed, max_element(Discarded, less_second())->first));
}

Error prepareAndRun(const Module &Original, const Module &Lowered,
                    StringRef Symbol, const VerifyOptions &Opts, Journal &Log) {
  Log.write(Verdict::NotRun, "the literal reading could not be compiled");
  Expected<Memory> Mem = Memory::reserve();
  if (!Mem)
    return Mem.takeError();
  Expected<Harness> H = harnessOriginal(Original, Symbol, Opts, *Mem);
  if (!H)
    return H.takeError();
  makeExplicit(*H->Program, Opts);
  Inputs In(*H, *Mem, Opts.Seed);
  Machine State(*H->Program, *Mem, In, Opts.Order);
  Expected<EntryPoint> Literal = compileLiteral(*H->Program, State);
  if (!Literal)
    return Literal.takeError();

  StringRef Failure = "the lowered code could not be compiled";
  Log.write(Verdict::NotRun, Failure);
  auto Failed = [&](Error E) {
    return createStringError(Failure + ": " + toString(std::move(E)));
  };
  auto Program = harnessLowered(Lowered, Symbol, Opts, *H);
  if (!Program)
    return Failed(Program.takeError());
  Watcher Watch{*Mem};
  watchAccesses(**Program, Watch);
  Expected<EntryPoint> Entry = compileForHost(**Program, EntryName);
  if (!Entry)
    return Failed(Entry.takeError());

  return runCases(
      {*Mem, In, State, Watch, Original.getContext(), *Literal, *Entry}, Opts,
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

Verification verify(const Module &Original, const Module &Lowered,
                    StringRef Symbol, const VerifyOptions &Opts) {
  ChildOutcome Outcome = runInChild(
      [&](raw_ostream &Stream) {
        Journal Log(Stream);
        if (Error E = prepareAndRun(Original, Lowered, Symbol, Opts, Log))
          Log.write(Verdict::NotRun, toString(std::move(E)));
        else
          Log.write(Verdict::Ok, "");
      },
      {.Time = Opts.TimeLimit});
  Verification V = Journal::read(Outcome.Output);
  if (Outcome.How != ChildOutcome::Finished)
    explainDeath(V, Outcome);
  V.Seed = Opts.Seed;
  if (V.Result != Verdict::NotRun)
    V.RanOn = "native";
  return V;
}

Verification verifyKernel(const Module &, StringRef, const Module &,
                          const Launch &, const VerifyOptions &Opts) {
  return {.Reason = "kernels cannot be run yet", .Seed = Opts.Seed};
}

Verification verifyOnVulkan(const Module &, StringRef, StringRef,
                            const Launch &, const VerifyOptions &Opts) {
  return {.Reason = "kernels cannot be run yet", .Seed = Opts.Seed};
}

} // namespace matlens
