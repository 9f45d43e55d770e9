// `matlens report` beside `clang -c` under the same flags, by CPU time, and a
// large page in a browser.

#include "benchmarks/Benchmarks.h"
#include "benchmarks/Scratch.h"
#include "benchmarks/Tools.h"

#include <benchmark/benchmark.h>
#include <fstream>

using namespace llvm;

namespace matlens::bench {
namespace {

using Words = std::vector<std::string>;

/// The sources of the test that holds `whole` to instrumented builds.
constexpr StringLiteral Folder = SOURCE_DIR "/tests/whole/";

Words withFlags(Words Command) {
  append_values(Command, "-O2", "-DNDEBUG", "-I" EIGEN_DIR);
  return Command;
}

void againstClang(benchmark::State &State, const std::string &File,
                  const Words &Sizes) {
  while (State.KeepRunning()) {
    std::optional<Usage> Clang =
        run(withFlags({ClangPath, "-c", File, "-o", "/dev/null"}));
    if (!Clang)
      return State.SkipWithError("clang failed");
    State.SetIterationTime(Clang->CpuSeconds);
    for (const char *Target : {"stock", "auto", "spirv"}) {
      Words Command{MatlensPath, "report", File, "--target", Target};
      append_range(Command, Sizes);
      Command.emplace_back("--");
      std::optional<Usage> Own = run(withFlags(Command));
      if (!Own)
        return State.SkipWithError("matlens failed");
      State.counters[Target] = Own->CpuSeconds / Clang->CpuSeconds;
    }
  }
}

void onLibrary(benchmark::State &State, const char *Name, const Words &Sizes) {
  againstClang(State, (Folder + "libraries/" + Name).str(), Sizes);
}

bool generate(const std::string &File, unsigned Functions) {
  // The tests use other seeds.
  return run({"/bin/sh", "-c", R"(python3 "$0" 5000 "$1" > "$2")",
              (Folder + "generate.py").str(), std::to_string(Functions), File})
      .has_value();
}

void onGenerated(benchmark::State &State, unsigned Functions,
                 const Words &Sizes) {
  Scratch Own;
  std::string File = Own.path() + "/generated.c";
  if (!generate(File, Functions))
    return State.SkipWithError("the generator failed");
  againstClang(State, File, Sizes);
}

void openPage(benchmark::State &State) {
  Scratch Own;
  std::string Source = Own.path() + "/generated.c",
              Page = Own.path() + "/page.html",
              Results = Own.path() + "/results";
  if (!generate(Source, 2000) ||
      !run({MatlensPath, "compare", Source, "--root", Own.path(), "--target",
            "stock,auto,tiles", "-o", Page}))
    return State.SkipWithError("cannot write the page");
  while (State.KeepRunning()) {
    // Debian's modules are for this Python.
    if (!run({"/usr/bin/python3", SOURCE_DIR "/benchmarks/page.py", Page,
              Results}))
      return State.SkipWithError("the browser failed");
    std::ifstream Figures(Results);
    std::string Name;
    for (double Value = 0; Figures >> Name >> Value;)
      State.counters[Name] = Value;
    State.SetIterationTime(State.counters["open_ms"] / 1000);
  }
}

} // namespace

void registerReports() {
  using benchmark::RegisterBenchmark;
  const Words Usual, Tenfold{"--set=m=640", "--set=n=640", "--set=k=640"};
  for (auto *One :
       {RegisterBenchmark("report/eigen", onLibrary, "eigen.cpp", Usual),
        RegisterBenchmark("report/eigen/sizes_tenfold", onLibrary, "eigen.cpp",
                          Tenfold),
        RegisterBenchmark("report/glm", onLibrary, "glm.cpp", Usual),
        RegisterBenchmark("report/cglm", onLibrary, "cglm.c", Usual),
        RegisterBenchmark("report/generated", onGenerated, 100, Usual),
        RegisterBenchmark("report/generated/sizes_tenfold", onGenerated, 100,
                          Tenfold),
        RegisterBenchmark("report/generated/functions_tenfold", onGenerated,
                          1000, Usual),
        RegisterBenchmark("page/2000", openPage)})
    One->Iterations(1)->UseManualTime()->Unit(benchmark::kSecond);
}

} // namespace matlens::bench
