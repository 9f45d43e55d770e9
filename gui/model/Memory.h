// What is kept of a project from one start of the app to the next.

#pragma once

#include "gui/model/Session.h"

namespace matlens::gui {

/// The settings, the selection and the pinned run or baseline of what is open.
void remember(const Session &session);
/// Opens \p inputs with all that was remembered of them.
void reopen(Session &session, const QStringList &inputs);

} // namespace matlens::gui
