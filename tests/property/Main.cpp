// matlens-property: checks one random program for each seed, and shrinks those
// that fail.

#include "tests/property/Check.h"

#include "llvm/Support/Chrono.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/WithColor.h"

#include <chrono>

using namespace llvm;
using namespace matlens::property;

namespace {

using Clock = std::chrono::steady_clock;

cl::OptionCategory Category("Options");
cl::opt<uint64_t> First("first", cl::desc("The first seed"), cl::init(1),
                        cl::cat(Category));
cl::opt<uint64_t> Count("count", cl::desc("The number of programs"),
                        cl::init(100), cl::cat(Category));
cl::opt<std::string> Folder("failures", cl::init("."), cl::cat(Category),
                            cl::desc("The folder for failing programs"));
cl::opt<unsigned> ShrinkSeconds("shrink-seconds", cl::init(30),
                                cl::desc("The time to spend on one failure"),
                                cl::cat(Category));
cl::opt<unsigned> MaxFailures("max-failures", cl::init(5), cl::cat(Category),
                              cl::desc("Stop after this many"));
cl::opt<bool> Stock("stock", cl::desc("Check LLVM's own pass instead"),
                    cl::cat(Category));
cl::opt<bool> Print("print", cl::desc("Only print the programs"),
                    cl::cat(Category));
cl::opt<bool> Verbose("verbose", cl::desc("Print a line for every program"),
                      cl::cat(Category));

constexpr std::array OutcomeNames = {"right in values and counts",
                                     "right in values, counts assumed",
                                     "undefined",
                                     "crash",
                                     "bad IR",
                                     "not run",
                                     "wrong value",
                                     "wrong count"};

Finding checkRecipe(Recipe &R, uint64_t Seed) {
  LLVMContext Context;
  return check(generate(R, Context), {.Seed = Seed, .Stock = Stock});
}

Error shrinkAndSave(Recipe R, Finding Found, uint64_t Seed) {
  Clock::time_point End = Clock::now() + std::chrono::seconds(ShrinkSeconds);
  R = shrink(std::move(R), [&](Recipe &Smaller) {
    if (Clock::now() >= End)
      return false;
    Finding Again = checkRecipe(Smaller, Seed);
    if (Again.What != Found.What)
      return false;
    Found = std::move(Again);
    return true;
  });

  std::string Path = formatv("{0}/seed-{1}.ll", Folder.getValue(), Seed);
  outs() << "  shrunk to " << Path << ": " << Found.Detail << '\n';
  if (std::error_code Failure = sys::fs::create_directories(Folder))
    return createFileError(Folder, Failure);
  return writeToOutput(Path, [&](raw_ostream &OS) {
    OS << "; " << OutcomeNames[to_underlying(Found.What)] << ": "
       << StringRef(Found.Detail).split('\n').first << '\n';
    LLVMContext Context;
    generate(R, Context).print(OS);
    return Error::success();
  });
}

} // namespace

int main(int Argc, char **Argv) {
  cl::HideUnrelatedOptions(Category);
  cl::ParseCommandLineOptions(Argc, Argv, "Property tests of matlens\n");

  std::array<uint64_t, OutcomeNames.size()> Tally{};
  uint64_t Failures = 0;
  for (uint64_t Seed = First; Seed - First < Count && Failures < MaxFailures;
       ++Seed) {
    Recipe R = randomRecipe(Seed);
    if (Print) {
      LLVMContext Context;
      generate(R, Context).print(outs());
      continue;
    }
    Clock::time_point Start = Clock::now();
    Finding Found = checkRecipe(R, Seed);
    ++Tally[to_underlying(Found.What)];
    if (Verbose || Found.isFailure())
      outs() << formatv("seed {0}, {1:ms}: {2}{3}{4}\n", Seed,
                        Clock::now() - Start,
                        OutcomeNames[to_underlying(Found.What)],
                        Found.Detail.empty() ? "" : ": ", Found.Detail);
    if (!Found.isFailure())
      continue;
    ++Failures;
    if (Error E = shrinkAndSave(std::move(R), std::move(Found), Seed))
      WithColor::error() << toString(std::move(E)) << '\n';
  }

  for (auto [Name, Programs] : zip(OutcomeNames, Tally))
    if (Programs)
      outs() << formatv("{0,7} {1}\n", Programs, Name);
  // A counter that assumed something everywhere would pass without a check.
  if (!Failures && !Stock && !Print && Count >= 100 &&
      Tally[to_underlying(Outcome::Counted)] < Count / 4 * 3) {
    WithColor::error() << "too few programs were checked in full\n";
    return 1;
  }
  return Failures != 0;
}
