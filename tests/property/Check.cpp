#include "tests/property/Check.h"

#include "analyzer/count/Count.h"
#include "analyzer/input/Cpu.h"
#include "analyzer/input/Pipeline.h"
#include "analyzer/process/Child.h"
#include "analyzer/run/Verify.h"
#include "tests/property/Measure.h"

#include "llvm/IR/Verifier.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/Scalar/LowerMatrixIntrinsics.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace matlens::property {
namespace {

/// Enough for each kind of data and of overlap to come up.
constexpr unsigned Cases = 10;
constexpr std::chrono::seconds TimeLimit{120};

std::optional<Finding> checkIR(const Module &M) {
  std::string Complaint;
  raw_string_ostream Stream(Complaint);
  if (verifyModule(M, &Stream))
    return Finding{Outcome::BadIR, Complaint};
  for (const Function &F : M)
    if (F.getName().starts_with("llvm.matrix.") && !F.use_empty())
      return Finding{Outcome::BadIR, F.getName().str() + " is left"};
  return std::nullopt;
}

Finding checkValues(const Program &P, const Module &Lowered,
                    const CheckOptions &Opts) {
  report::Verification V =
      verify(*P.IR, Lowered, P.function().getName(),
             {.Seed = Opts.Seed,
              .Cases = Cases,
              .TimeLimit = TimeLimit / 2,
              .Order = Opts.Stock ? Layout::ColumnMajor : P.Lowering.Order,
              .Contract = P.Lowering.Contract,
              .Reassoc = P.Lowering.Reassoc,
              .Parameters = P.Bounds});
  if (V.Result == report::Verdict::Ok)
    return {Outcome::Verified};
  if (V.Result == report::Verdict::Wrong)
    return {Outcome::WrongValue, V.Reason};
  bool TooFewCases = StringRef(V.Reason).starts_with("only ");
  return {TooFewCases ? Outcome::Skipped : Outcome::NotRun, V.Reason};
}

Error checkCounts(const Program &P, Module &Lowered,
                  const report::Counts &Reported) {
  Expected<report::Counts> Measured = measure(Lowered, P);
  if (!Measured)
    return Measured.takeError();
  for (const report::Metric &M : report::Metrics)
    if (Reported.*M.Field != *Measured.*M.Field)
      return createStringError(formatv("{0}: {1} reported, {2} measured",
                                       M.Name, Reported.*M.Field,
                                       *Measured.*M.Field));
  Expected<NeededMacs> Macs = measureMacs(P);
  if (!Macs)
    return Macs.takeError();
  if (Reported.Macs < Macs->Least || Reported.Macs > Macs->Most)
    return createStringError(
        formatv("macs: {0} reported, but the original has {1} and needs {2}",
                Reported.Macs, Macs->Most, Macs->Least));
  return Error::success();
}

/// Names each stage before it starts, so that a crash has a place.
Finding checkInChild(const Program &P, const CheckOptions &Opts,
                     raw_ostream &Stages) {
  if (verifyModule(*P.IR, &errs()))
    return {Outcome::Crash, "the generator has made invalid IR"};
  Stages << "lowering\n";
  std::unique_ptr<Module> Lowered = CloneModule(*P.IR);
  Function &F = *Lowered->getFunction(P.function().getName());
  std::unique_ptr<TargetMachine> Cpu = cantFail(retarget(*Lowered, {}));
  Pipeline Passes(Cpu.get());
  std::optional<report::Lowering> Report;
  if (Opts.Stock)
    LowerMatrixIntrinsicsPass().run(F, Passes.analyses());
  else if (Error E =
               lowerAndCount(F, Passes.analyses(), P.Lowering, P.Parameters)
                   .moveInto(Report))
    return {Outcome::BadIR, "refused: " + toString(std::move(E))};
  if (std::optional<Finding> Bad = checkIR(*Lowered))
    return *Bad;

  Stages << "verifying\n";
  Finding Values = checkValues(P, *Lowered, Opts);
  if (Values.What != Outcome::Verified || !Report)
    return Values;
  if (!Report->Assumed.empty())
    return {Outcome::Verified, Report->Assumed.front()};

  Stages << "measuring\n";
  if (Error E = checkCounts(P, *Lowered, Report->Total))
    return {Outcome::WrongCount, toString(std::move(E))};
  return {Outcome::Counted};
}

} // namespace

Finding check(const Program &P, const CheckOptions &Opts) {
  ChildOutcome Child = runInChild(
      [&](raw_ostream &Stream) {
        Finding Found = checkInChild(P, Opts, Stream);
        Stream << '\0' << static_cast<char>(Found.What) << Found.Detail;
      },
      {.Time = TimeLimit});
  auto [Stages, Result] = StringRef(Child.Output).split('\0');
  if (Child.How == ChildOutcome::Finished)
    return {static_cast<Outcome>(Result.front()), Result.drop_front().str()};
  Stages = Stages.rtrim();
  return {Outcome::Crash, formatv("{0} while {1}", Child.Cause,
                                  Stages.substr(Stages.rfind('\n') + 1))};
}

} // namespace matlens::property
