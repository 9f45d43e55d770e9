#include "analyzer/cli/Settings.h"

#include "analyzer/cli/Flags.h"
#include "analyzer/driver/Targets.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace matlens {

/// As llc takes it: "+NAME,-NAME".
static bool parseExtensions(StringRef List, Options &Engine) {
  for (StringRef Name : split(List, ',')) {
    bool Allowed = !Name.consume_front("-");
    Name.consume_front("+");
    if (Name == "SPV_INTEL_subgroup_matrix_multiply_accumulate")
      Engine.IntelMma = Allowed;
    else if (Name == "SPV_KHR_cooperative_matrix")
      Engine.CooperativeMatrix = Allowed;
    else
      return false;
  }
  return true;
}

void addSettings(CLI::App &App, Request &Asked) {
  Options &Engine = Asked.Engine;
  App.add_option("--cpu", Asked.Input.Cpu,
                 "A CPU name, or native (default: the input's own)");
  App.add_option("--triple", Asked.Input.Triple,
                 "A target triple (default: the input's own)");
  addParsed(App, "--vector-bits", "BITS", "The width of a vector register",
            "a power of two from 32 to 4096", [&](StringRef Text) {
              return !Text.getAsInteger(10, Asked.Input.VectorBits) &&
                     isValidVectorBits(Asked.Input.VectorBits);
            });
  addChoice(App, "--layout", Asked.Input.Order, LayoutNames,
            "How a matrix lists its elements (default: as clang's flag says)");
  addParsed(App, "--tile", "[TARGET=]MxNxK", "Overrides the chosen blocking",
            "a tile such as 8x4x2 or amx=16x32x64, with M*N*K from 1 to " +
                std::to_string(MaxTileVolume),
            [&](StringRef Text) { return parseTile(Text, Engine); });
  App.add_option("--tuning", Asked.TuningFile,
                 "Take tiles from a file that bench --tune wrote")
      ->type_name("FILE");
  App.add_flag("--contract", Engine.Contract, "Allow FMA in all matrix code");
  App.add_flag("--reassoc", Engine.Reassoc,
               "Allow any order of summation in all matrix code");
  App.add_flag("--no-loops", Asked.Input.NoLoops,
               "Leave plain loop nests as they are");
  App.add_flag("--no-heap", Engine.NoHeap,
               "Never let emitted code allocate memory");
  App.add_flag("--verify-shapes", Engine.VerifyShapes,
               "Make a value that is read under two shapes an error");
  App.add_flag("--allow-amx", Engine.AllowAmx,
               "Let auto use AMX; the program must ask the kernel for it");
  addChoice(App, "--narrow", Engine.Narrow, NarrowNames,
            "Let float products use a matrix unit at this precision");
  addParsed(App, "--spirv-ext", "[+|-]NAME", "Allow or forbid an extension",
            "SPV_INTEL_subgroup_matrix_multiply_accumulate or "
            "SPV_KHR_cooperative_matrix, after + or -",
            [&](StringRef Text) { return parseExtensions(Text, Engine); });
  App.add_flag_callback(
      "--device",
      [&] {
        if (Error Missing = useDevice(Engine))
          throw CLI::ValidationError("--device", toString(std::move(Missing)));
      },
      "Take the shapes for spirv-khr from this machine's Vulkan device");
  App.add_option("--subgroup-size", Engine.SubgroupSize,
                 "The lanes of a SPIR-V kernel (default 16, for spirv-khr 32)")
      ->check(CLI::IsMember({4, 8, 16, 32, 64, 128}));
}

} // namespace matlens
