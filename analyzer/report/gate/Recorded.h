// Settings as reports and baselines record them: the same from any checkout.

#pragma once

#include "analyzer/report/Paths.h"

namespace matlens::report {

/// Joins include paths to their flags, and spells those inside the root as
/// `$ROOT/...`.
std::vector<std::string> portableFlags(const std::vector<std::string> &Flags,
                                       const std::filesystem::path &Root);
/// The way back, with absolute paths.
std::vector<std::string> localFlags(std::vector<std::string> Flags,
                                    const std::filesystem::path &Root);

/// Replaces the CPU `native` by the name of this host's.
void nameNativeCpu(Settings &S, const std::string &HostCpu);

/// Each setting that \p Given has replaces the one in \p Recorded.
Settings overlay(Settings Recorded, const Settings &Given);

/// For each flag that asks for something that is not recorded, a phrase such as
/// "--cpu znver4 against --cpu x86-64". A flag left out contradicts nothing.
std::vector<std::string> contradictions(const Settings &Given,
                                        const Settings &Recorded);

/// The same for two complete records, where a missing flag does count.
std::vector<std::string> differences(const Settings &New, const Settings &Old);

} // namespace matlens::report
