// Other work on a machine only ever adds time. So the samples are short, they
// are read from the thread's own clock, and the fastest ones count.

#include "analyzer/speed/timing/Timer.h"

#include "analyzer/speed/timing/Caller.h"
#include "analyzer/support/Child.h"
#include "analyzer/verify/Jit.h"
#include "analyzer/verify/LazyBuffers.h"
#include "analyzer/verify/amx/Amx.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/TargetParser/Host.h"

#include <csignal>
#include <cstring>
#include <ctime>

using namespace llvm;

namespace matlens {
namespace {

/// Reading the clock takes well under a hundredth of this.
constexpr double SampleNanoseconds = 100'000;
constexpr unsigned LeastSamples = 5;
constexpr unsigned AddsPerIteration = 64, ClockIterations = 4096;

double threadNanoseconds() {
  timespec Now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &Now);
  return double(Now.tv_sec) * 1e9 + double(Now.tv_nsec);
}

double timeOf(function_ref<void()> Work) {
  double Start = threadNanoseconds();
  Work();
  return threadNanoseconds() - Start;
}

/// A virtual machine's clock now and then loses time, so the very least of many
/// samples is too low. This sorts them, and passes over the first twentieth.
double fastestOf(std::vector<double> &Samples) {
  sort(Samples);
  return Samples[Samples.size() / 20];
}

/// A chain of additions of registers, which take one cycle each on any CPU.
Expected<run::EntryPoint> compileClock(LLVMContext &Context) {
  Module M("clock", Context);
  IRBuilder<> B(Context);
  Type *Word = B.getInt64Ty();
  auto *F = Function::Create(FunctionType::get(B.getVoidTy(), false),
                             Function::ExternalLinkage, "clock.chain", M);
  auto *Entry = BasicBlock::Create(Context, "", F);
  auto *Body = BasicBlock::Create(Context, "", F);
  auto *Exit = BasicBlock::Create(Context, "", F);
  auto *Opaque =
      InlineAsm::get(FunctionType::get(Word, Word, false), "", "=r,0",
                     /*hasSideEffects=*/true);
  B.SetInsertPoint(Entry);
  Value *One = B.CreateCall(Opaque, B.getInt64(1));
  B.CreateBr(Body);
  B.SetInsertPoint(Body);
  PHINode *First = B.CreatePHI(Word, 2);
  Value *Sum = First;
  for (unsigned Done = 0; Done < AddsPerIteration; ++Done)
    Sum = B.CreateCall(Opaque, B.CreateAdd(Sum, One));
  First->addIncoming(B.getInt64(0), Entry);
  First->addIncoming(Sum, Body);
  B.CreateCondBr(
      B.CreateICmpULT(Sum, B.getInt64(AddsPerIteration * ClockIterations)),
      Body, Exit);
  B.SetInsertPoint(Exit);
  B.CreateRetVoid();
  return run::compileForHost(M, F->getName(), CodeGenOptLevel::Default);
}

struct Subject {
  Caller *Call;
  uint64_t Times = 1;
  std::vector<double> Samples;

  /// UBSan would look for a signature before the code.
  LLVM_NO_SANITIZE("function") void run(void *const *Addresses) const {
    Call(Addresses, Times);
  }
  double sample(void *const *Addresses) const {
    return timeOf([&] { run(Addresses); });
  }
};

/// What the child sends back for each object.
struct Figures {
  double Least, Median, Gigahertz;
  uint64_t Samples;
};

/// The child writes this before it first runs an object, so that the parent
/// knows which one it died of, and a Sampling once all have run.
constexpr char Starting = '>', Sampling = '=';

Error sampleAll(ArrayRef<StringRef> Objects, const Function &Original,
                const BenchOptions &Opts, raw_ostream &OS) {
  run::enableAmxFor(*Original.getParent());
  Expected<run::EntryPoint> Clock = compileClock(Original.getContext());
  if (!Clock)
    return Clock.takeError();
  run::LazyBuffers Memory = buffersFor(Original);
  std::vector<void *> Addresses = Memory.install();

  std::vector<Subject> Subjects;
  for (StringRef Object : Objects) {
    OS << Starting;
    Expected<run::EntryPoint> Loaded = run::loadObject(Object, CallerName);
    if (!Loaded)
      return Loaded.takeError();
    Subject &S = Subjects.emplace_back(bit_cast<Caller *>(Loaded->Code));
    S.run(Addresses.data());
    while (std::min(S.sample(Addresses.data()), S.sample(Addresses.data())) <
           SampleNanoseconds)
      S.Times *= 2;
  }

  std::vector<double> Ticks;
  double End =
      threadNanoseconds() + double(Opts.Time.count() * Subjects.size()) * 1e6;
  while (Ticks.size() < LeastSamples || threadNanoseconds() < End) {
    for (Subject &S : Subjects)
      S.Samples.push_back(S.sample(Addresses.data()) / double(S.Times));
    Ticks.push_back(timeOf(*Clock));
  }
  OS << Sampling;
  double Gigahertz = AddsPerIteration * ClockIterations / fastestOf(Ticks);
  for (Subject &S : Subjects) {
    Figures Own{fastestOf(S.Samples), S.Samples[S.Samples.size() / 2],
                Gigahertz, S.Samples.size()};
    OS.write(reinterpret_cast<const char *>(&Own), sizeof(Own));
  }
  return Error::success();
}

std::string whyNotRun(const ChildOutcome &Outcome, StringRef Message) {
  if (Outcome.How == ChildOutcome::Finished)
    return Message.str();
  if (Outcome.Cause == strsignal(SIGILL))
    return "this machine lacks one of its instructions";
  return (Outcome.How == ChildOutcome::Crashed
              ? "it does not run on made-up arguments: "
              : "the run did not finish: ") +
         Outcome.Cause;
}

} // namespace

std::vector<report::Timing> timeObjects(ArrayRef<std::string> Objects,
                                        const Function &Original,
                                        const BenchOptions &Opts) {
  std::map<StringRef, report::Timing> Found;
  std::vector<StringRef> Pending;
  for (StringRef Object : Objects)
    if (Found.try_emplace(Object).second)
      Pending.push_back(Object);

  while (!Pending.empty()) {
    ChildOutcome Outcome = runInChild(
        [&](raw_ostream &OS) {
          if (Error Failed = sampleAll(Pending, Original, Opts, OS))
            OS << toString(std::move(Failed));
        },
        {.Time = Opts.TimeLimit});
    StringRef Rest = StringRef(Outcome.Output).ltrim(Starting);
    size_t Started = Outcome.Output.size() - Rest.size();
    if (Outcome.How == ChildOutcome::Finished &&
        Rest.consume_front({&Sampling, 1})) {
      for (auto [Number, Object] : enumerate(Pending)) {
        Figures Own{};
        std::memcpy(&Own, Rest.data() + Number * sizeof(Own), sizeof(Own));
        Found[Object] = {"",
                         Own.Least,
                         Own.Median,
                         unsigned(Own.Samples),
                         Own.Gigahertz,
                         sys::getHostCPUName().str()};
      }
      break;
    }
    auto Culprit = Pending.begin() + std::max<size_t>(Started, 1) - 1;
    Found[*Culprit].Reason = whyNotRun(Outcome, Rest);
    Pending.erase(Culprit);
  }

  std::vector<report::Timing> All;
  for (StringRef Object : Objects)
    All.push_back(Found[Object]);
  return All;
}

} // namespace matlens
