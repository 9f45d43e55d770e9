#include "analyzer/plugin/Pass.h"

#include "analyzer/count/Count.h"
#include "analyzer/plugin/Finish.h"
#include "analyzer/render/Remarks.h"
#include "analyzer/tuning/TuningFile.h"
#include "lowering/Tags.h"
#include "lowering/graph/Place.h"
#include "lowering/loops/Raise.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace matlens {
namespace {

/// A report names files as text; a diagnostic needs a scope in that file.
class Locations {
public:
  explicit Locations(const Function &F) {
    SmallPtrSet<const DIScope *, 8> Seen;
    for (const Instruction &I : instructions(F))
      for (const DILocation *At = I.getDebugLoc(); At; At = At->getInlinedAt())
        if (Seen.insert(At->getScope()).second)
          Scopes.try_emplace(fileOf(*At->getScope()), At->getScope());
  }

  DebugLoc find(const std::string &File, unsigned Line, unsigned Column) const {
    DILocalScope *Scope = Scopes.lookup(File);
    return Scope ? DILocation::get(Scope->getContext(), Line, Column, Scope)
                 : nullptr;
  }

private:
  StringMap<DILocalScope *> Scopes;
};

template <typename Kind>
void emitAs(const Remark &Own, const DebugLoc &Where, const Function &F,
            OptimizationRemarkEmitter &Emitter) {
  Kind Record(RemarkPassName, Own.Name, Where, &F.getEntryBlock());
  for (const auto &[Key, Value] : Own.Message)
    Record << ore::NV(Key, Value);
  Record << ore::setExtraArgs();
  for (const auto &[Key, Value] : Own.Extra)
    Record << ore::NV(Key, Value);
  Emitter.emit(Record);
}

Error lowerWithRemarks(Function &F, FunctionAnalysisManager &FAM,
                       const Options &Opts, const Locations &Places) {
  Expected<report::Lowering> Counted = lowerAndCount(F, FAM, Opts, {});
  if (!Counted)
    return Counted.takeError();
  auto &Emitter = FAM.getResult<OptimizationRemarkEmitterAnalysis>(F);
  for (const Remark &Own : toRemarks(*Counted)) {
    DebugLoc Where =
        Places.find(Own.Where.File, Own.Where.Line, Own.Where.Column);
    if (Own.Missed)
      emitAs<OptimizationRemarkMissed>(Own, Where, F, Emitter);
    else
      emitAs<OptimizationRemark>(Own, Where, F, Emitter);
  }
  return Error::success();
}

bool parsePassOption(StringRef Text, Options &Opts) {
  auto [Key, Value] = Text.split('=');
  auto Assign = [](auto &Field, auto Parsed) {
    if (Parsed)
      Field = *Parsed;
    return Parsed.has_value();
  };
  if (Key == "target")
    return Assign(Opts.Goal, lookUp(TargetNames, Value)) && !isSpirv(Opts.Goal);
  if (Key == "narrow")
    return (Opts.Narrow = lookUp(NarrowNames, Value)).has_value();
  if (Key == "layout")
    return Assign(Opts.Order, lookUp(LayoutNames, Value));
  if (Key == "tile")
    return parseTile(Value, Opts);
  if (Key == "vector-bits")
    return !Value.getAsInteger(10, Opts.VectorBits) &&
           isValidVectorBits(Opts.VectorBits);
  if (Key == "limit")
    return !Value.getAsInteger(
        10, (Opts.Limit = std::make_shared<NestLimit>())->Most);
  bool *Flag = Text == "contract"        ? &Opts.Contract
               : Text == "reassoc"       ? &Opts.Reassoc
               : Text == "loops"         ? &Opts.RaiseLoops
               : Text == "no-heap"       ? &Opts.NoHeap
               : Text == "allow-amx"     ? &Opts.AllowAmx
               : Text == "verify-shapes" ? &Opts.VerifyShapes
                                         : nullptr;
  if (Flag)
    *Flag = true;
  return Flag;
}

} // namespace

Error parsePassOptions(StringRef Text, Options &Opts) {
  for (StringRef One : split(Text, ';')) {
    if (One.consume_front("tuning=")) {
      if (Error Invalid = readTuning(One.str()).moveInto(Opts.Tuned))
        return createStringError(toString(std::move(Invalid)));
    } else if (!One.empty() && !parsePassOption(One, Opts)) {
      return createStringError(
          "invalid matlens option '" + One +
          "'; the options are target=auto|vector|tiles|amx, "
          "layout=column-major|row-major, "
          "tile=MxNxK, vector-bits=N, contract, reassoc, loops, limit=N, "
          "no-heap, allow-amx, "
          "narrow=bf16|f16, tuning=FILE and verify-shapes");
    }
  }
  return Error::success();
}

PreservedAnalyses LoweringPass::run(Function &F, FunctionAnalysisManager &FAM) {
  if (Opts.RaiseLoops)
    releaseNests(F);
  bool Changes = hasWork(F, FAM, Opts);
  bool WantsRemarks =
      OptimizationRemarkEmitter::allowExtraAnalysis(F, RemarkPassName);
  if (!Changes && !WantsRemarks)
    return PreservedAnalyses::all();

  Locations Places(F);
  handleAllErrors(
      WantsRemarks ? lowerWithRemarks(F, FAM, Opts, Places)
                   : lower(F, FAM, Opts),
      [&](const PlacedError &Problem) {
        const Place &At = Problem.Where;
        F.getContext().diagnose(DiagnosticInfoUnsupported(
            F, Problem.Cause, Places.find(At.File, At.Line, At.Column)));
      });
  if (Changes)
    finishLowering(F, FAM, Opts.Order);
  removeTags(F);
  return Changes ? PreservedAnalyses::none() : PreservedAnalyses::all();
}

} // namespace matlens
