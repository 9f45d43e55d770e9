// The cells of the comparison that only the app has.

#pragma once

#include "gui/model/ComparisonModel.h"

namespace matlens::gui {

ComparisonModel::Cell timingCell(const report::Timing &found);
ComparisonModel::Cell verdictCell(const report::Verification &found);
/// Why the target declined, or its warnings, decisions and assumptions.
ComparisonModel::Cell reasonsOf(const report::Function *function,
                                const ComparisonModel::Column &column);

} // namespace matlens::gui
