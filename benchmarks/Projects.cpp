// All ratios are of CPU time, with one file at a time on both sides.

#include "benchmarks/Benchmarks.h"
#include "benchmarks/Scratch.h"
#include "benchmarks/Tools.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

#include <benchmark/benchmark.h>
#include <nlohmann/json.hpp>

using namespace llvm;

namespace matlens::bench {
namespace {

using Command = std::vector<std::string>;

/// Small matrices only: over large ones LLVM's pass is slow, which would
/// flatter the ratio.
constexpr std::array Kernels = {"kalman6.c", "transform4.c", "shared_power.c",
                                "lqr_wrapper.cpp"};

constexpr const char *PlainC = R"(
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
static int by_text(const void *a, const void *b) {
  return strcmp(*(char *const *)a, *(char *const *)b);
}
int print_sorted(char *text, char **words, int most) {
  int count = 0;
  for (char *w = strtok(text, " "); w && count < most; w = strtok(0, " "))
    words[count++] = w;
  qsort(words, count, sizeof *words, by_text);
  for (int i = 0; i < count; ++i)
    printf("%d %s\n", i, words[i]);
  return count;
})";

constexpr const char *PlainCxx = R"(
#include <algorithm>
#include <map>
#include <string>
#include <vector>
std::vector<std::string> repeated(const std::vector<std::string> &words) {
  std::map<std::string, int> seen;
  std::vector<std::string> found;
  for (const std::string &word : words)
    if (++seen[word] == 2)
      found.push_back(word);
  std::sort(found.begin(), found.end());
  return found;
})";

/// A mixed project has one kernel and one file of C++ in ten; the rest is C.
std::vector<Command> writeProject(const Scratch &Folder, unsigned Files,
                                  bool Mixed) {
  std::vector<Command> Commands;
  nlohmann::json Database;
  for (unsigned Number : seq(Files)) {
    std::string Text = Number % 10 == 1 ? PlainCxx : PlainC;
    StringRef Extension = Number % 10 == 1 ? ".cpp" : ".c";
    if (!Mixed || Number % 10 == 0) {
      StringRef Name = Kernels[(Mixed ? Number / 10 : Number) % Kernels.size()];
      Text = (*MemoryBuffer::getFile(Twine(ExamplesPath) + "/" + Name))
                 ->getBuffer();
      Extension = sys::path::extension(Name);
    }
    std::string File = Folder.write(formatv("{0}{1}", Number, Extension), Text);
    Commands.push_back({ClangPath, "-O2", "-fenable-matrix", "-I", ExamplesPath,
                        "-c", File, "-o", Folder.path() + "/out.o"});
    Database.push_back({{"directory", Folder.path()},
                        {"file", File},
                        {"arguments", Commands.back()}});
  }
  Folder.write("compile_commands.json", Database.dump());
  return Commands;
}

std::optional<Usage> check(const Scratch &Folder, const std::string &Target) {
  return run({MatlensPath, "check", "-p", Folder.path(), "-j1", "--target",
              Target, "--update", "--baseline",
              Folder.path() + "/" + Target + ".json"});
}

std::optional<double> compile(ArrayRef<Command> Commands) {
  double Seconds = 0;
  for (const Command &One : Commands) {
    std::optional<Usage> Used = run(One);
    if (!Used)
      return std::nullopt;
    Seconds += Used->CpuSeconds;
  }
  return Seconds;
}

void againstClang(benchmark::State &State, bool Mixed) {
  Scratch Folder;
  std::vector<Command> Commands = writeProject(Folder, 500, Mixed);
  while (State.KeepRunning()) {
    // Half before and half after, since a machine's speed drifts.
    ArrayRef<Command> All = Commands;
    std::optional<double> Before = compile(All.take_front(All.size() / 2));
    std::optional<Usage> Stock = check(Folder, "stock"),
                         Auto = check(Folder, "auto");
    std::optional<double> After = compile(All.drop_front(All.size() / 2));
    if (!Before || !Stock || !Auto || !After)
      return State.SkipWithError("a compiler failed");
    double Clang = *Before + *After;
    State.SetIterationTime(Stock->CpuSeconds);
    State.counters["clang_seconds"] = Clang;
    State.counters["stock_over_clang"] = Stock->CpuSeconds / Clang;
    State.counters["auto_over_clang"] = Auto->CpuSeconds / Clang;
  }
}

void growTenfold(benchmark::State &State) {
  Scratch Few, Many;
  writeProject(Few, 500, /*Mixed=*/false);
  writeProject(Many, 5000, /*Mixed=*/false);
  while (State.KeepRunning()) {
    std::optional<Usage> Small = check(Few, "auto"),
                         Large = check(Many, "auto");
    if (!Small || !Large)
      return State.SkipWithError("matlens failed");
    reportGrowth(State, *Small, *Large);
  }
}

} // namespace

void registerProjects() {
  for (auto *One :
       {benchmark::RegisterBenchmark("project/kernels/500", againstClang,
                                     false),
        benchmark::RegisterBenchmark("project/mixed/500", againstClang, true),
        benchmark::RegisterBenchmark("project/tenfold/5000", growTenfold)})
    One->Iterations(1)->UseManualTime()->Unit(benchmark::kSecond);
}

} // namespace matlens::bench
