// Reads C, C++, IR or bitcode into a module that is ready for the engine.

#pragma once

#include "lowering/Options.h"

#include "llvm/Support/Error.h"

#include <memory>
#include <string>
#include <vector>

namespace llvm {
class LLVMContext;
class MemoryBuffer;
class Module;
class TargetMachine;
} // namespace llvm

namespace matlens {

inline constexpr uint64_t MaxInputBytes = uint64_t{256} << 20;

/// An empty string or 0 leaves the input's own setting.
struct InputOptions {
  std::string Triple;
  std::string Cpu;
  unsigned VectorBits = 0;
  /// Loop nests stay loops.
  bool NoLoops = false;
  std::optional<Layout> Order;
  std::vector<std::string> ClangFlags;
  /// For an input that names none; empty means the host's.
  std::string DefaultTriple;
  /// A module without any vector comes back without its functions.
  bool OnlyWithVectors = false;
};

struct Input {
  std::unique_ptr<llvm::Module> Code;
  std::unique_ptr<llvm::TargetMachine> Machine;
  Layout Order = Layout::ColumnMajor;
  /// Debug info that matlens asked clang for, and the user did not.
  bool BorrowedDebugInfo = false;
  bool IsSource = false;
};

/// `-` is standard input, which is named "<stdin>". Refuses a directory and a
/// file that is empty or too large.
llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
readFile(const std::string &Path);

/// Or any other JSON.
bool isSavedReport(const llvm::MemoryBuffer &File);

/// Source is compiled and taken through the first half of the -O2 pipeline, to
/// where the plugin runs. IR is taken as it stands.
llvm::Expected<Input> loadInput(const llvm::MemoryBuffer &File,
                                const InputOptions &Opts,
                                llvm::LLVMContext &Context);

} // namespace matlens
