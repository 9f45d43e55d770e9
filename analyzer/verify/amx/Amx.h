// Runs code that calls the AMX intrinsics, on a machine with or without AMX.

#pragma once

#include "analyzer/verify/Watch.h"
#include "analyzer/verify/amx/Tile.h"

#include <deque>

namespace matlens::run {

bool usesAmx(const llvm::Module &M);

/// Whether the CPU has all tile instructions in M, which names its registers,
/// and the kernel lets this process use them. Asks the kernel for that.
bool enableAmxFor(const llvm::Module &M);

/// Readies this process for the machine code of \p M, and says what that will
/// run on. Nothing if the CPU has the unit but cannot run all of it. \p Object
/// hears of what the unit would refuse.
std::optional<std::string>
prepareMachineCode(const llvm::Module &M,
                   std::function<void(const std::string &)> Object);

/// Holds each `x86_amx` value of a program. Nothing recurses, so one place for
/// each is enough.
using TileStore = std::deque<Tile>;

/// Turns the intrinsics into calls of the emulator, which reports illegal
/// shapes and accesses to W. The code refers to Tiles and W.
llvm::Error emulateAmx(llvm::Module &Program, TileStore &Tiles, Watcher &W);

} // namespace matlens::run
