// The cells of the comparison that only the app has.

#pragma once

#include "gui/model/ComparisonModel.h"

namespace matlens::gui {

/// What is left of the operations that the loops took as they were written.
ComparisonModel::Cell againstLoops(const report::Lowering &lowering);
ComparisonModel::Cell verdictCell(const report::Verification &found);
/// Why the target declined, or its warnings, decisions and assumptions.
ComparisonModel::Cell reasonsOf(const report::Function *function,
                                const ComparisonModel::Column &column);

} // namespace matlens::gui
