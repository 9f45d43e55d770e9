// The matrix units, and whether a product fits one.

#pragma once

#include "lowering/schedule/Machine.h"

#include "llvm/Support/Error.h"

namespace matlens {

/// How one product runs on a unit. For `tiles` that is a vector register.
struct UnitChoice {
  Target On;
  /// Of the left and the right operand.
  std::array<UnitType, 2> Types;
  /// What one instruction multiplies.
  TileSize Instruction;
  /// The unit wants this many neighbouring k of a left row side by side.
  unsigned Interleave = 1;
  /// Of the address and the stride of any tile that it loads or stores.
  unsigned Alignment = 1;
  /// The operands lose precision, as `--narrow` allows.
  bool Narrows = false;

  /// As an operand lies in memory: tf32 is a float.
  llvm::Type *Operand = nullptr;
  llvm::Type *Sum = nullptr;
  /// For `tiles`: the intrinsic that sums Interleave products in each lane, if
  /// there is one, and the order of its factors.
  unsigned Dot = 0;
  bool RightFirst = false;

  bool isInteger() const { return Types[0] >= UnitType::S8; }
};

using UnitChoices = std::map<NodeId, UnitChoice>;

/// The error says why not, and what would change that.
llvm::Expected<UnitChoice> fitUnit(const Graph &G, NodeId Product, Target Unit,
                                   const Options &Opts, const Machine &Cpu);

/// Gives an x86-64 CPU without AMX the unit and nothing else, if the options
/// ask for that. Says whether it did.
bool assumeAmx(const Options &Opts, Machine &Cpu);

/// Whether every element of an operand is a value of \p Type.
bool holds(const Graph &G, NodeId Id, UnitType Type);

/// For a product in vector registers that gains from packing.
std::optional<UnitChoice> fitVectorUnit(const Graph &G, NodeId Product,
                                        const Machine &Cpu);

/// "AMX", "the subgroup multiply", ...
std::string_view unitName(Target Unit);

/// The `--narrow` that a unit is best tried with.
constexpr UnitType usualNarrowing(Target Unit) {
  return Unit == Target::SpirvKhr ? UnitType::F16 : UnitType::Bf16;
}

/// The first CPU with AMX. Its unit is the one that Options::AssumeAmx assumes.
inline constexpr std::string_view AmxReferenceCpu = "sapphirerapids";
inline constexpr std::array AmxReferenceFeatures = {"amx-tile", "amx-int8",
                                                    "amx-bf16"};

inline constexpr std::string_view IntelMmaExtension =
    "SPV_INTEL_subgroup_matrix_multiply_accumulate";
inline constexpr std::string_view CooperativeMatrixExtension =
    "SPV_KHR_cooperative_matrix";

/// Cycles between two AMX instructions of a kind. These are second-hand, from
/// Intel's optimization manual, and were not measured.
struct AmxCycles {
  static constexpr double Multiply = 16, Load = 8, Store = 16, Configure = 204;
};

} // namespace matlens
