// The facts about AMX that the models of time need too.

#pragma once

#include "lowering/schedule/Unit.h"

namespace matlens {

/// The first CPU with AMX. Its unit is the one that Options::AssumeAmx assumes.
inline constexpr std::string_view AmxReferenceCpu = "sapphirerapids";
inline constexpr std::array AmxReferenceFeatures = {"amx-tile", "amx-int8",
                                                    "amx-bf16"};

/// These are second-hand, from Intel's optimization manual, and were not
/// measured.
inline constexpr UnitCycles AmxCycles{
    .Multiply = 16, .Load = 8, .Store = 16, .SetUp = 204};

} // namespace matlens
