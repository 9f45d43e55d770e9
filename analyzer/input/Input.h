// Reads C, C++, IR or bitcode into a module.

#pragma once

#include "analyzer/input/InputOptions.h"
#include "analyzer/input/clang/BackEnd.h"

namespace llvm {
class MemoryBuffer;
} // namespace llvm

namespace matlens {

inline constexpr std::string_view CountedAtO2 =
    "the build says -O0, where counts mean nothing, so this is the code of -O2";
inline constexpr std::string_view LayoutInDoubt =
    "clang made this IR, and does not record -fmatrix-memory-layout in it; "
    "say which it was with --layout column-major or --layout row-major";

struct Input {
  std::unique_ptr<llvm::Module> Code;
  std::shared_ptr<llvm::TargetMachine> Machine;
  /// The rest of the user's compiler.
  BackEnd Compiler;
  Layout Order = Layout::ColumnMajor;
  bool IsSource = false;
  /// What the flags give to our plugin.
  std::string PluginOptions;
  /// Those of the two above that apply.
  std::vector<std::string> Warnings;
  std::vector<std::string> SystemFolders;
  /// The flags have clang run our plugin.
  bool LoadsPlugin = false;
  /// The plugin's passes before the engine may have changed the code.
  bool IsSteered = false;
};

/// Source comes back as clang's front end leaves it, and IR as it stands.
llvm::Expected<Input> readInput(const llvm::MemoryBuffer &File,
                                const InputOptions &Opts,
                                llvm::LLVMContext &Context);

/// Takes source on to the engine's point, where IR counts as being already.
llvm::Error simplify(Input &In, Plugin With);

Input withCode(const Input &In, std::unique_ptr<llvm::Module> Code);

/// The file that lets others import the C++20 module of \p Path.
llvm::Expected<std::string> precompileModule(const std::string &Path,
                                             const InputOptions &Opts);

} // namespace matlens
