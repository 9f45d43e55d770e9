// Runs AMX machine code on an x86-64 CPU without the unit. Each tile
// instruction raises SIGILL there, and the handler performs it. Unlike the
// emulator of the intrinsics, this also checks the back end: its registers and
// configurations.

#pragma once

#include <functional>
#include <string>

namespace matlens::run {

/// Whether this CPU refuses all tile instructions. One that has the unit would
/// load a configuration without the handler's knowledge.
bool canTrapAmx();

/// Installs the handler, for a process with one thread that uses tiles. \p
/// Object hears of what the real unit would refuse, and must not return.
void trapAmx(std::function<void(const std::string &)> Object);

} // namespace matlens::run
