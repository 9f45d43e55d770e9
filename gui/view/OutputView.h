// The selected function's lowered code, for two targets next to each other.

#pragma once

#include "gui/model/Session.h"

#include <QSplitter>

namespace matlens::gui {

class OutputView : public QSplitter {
public:
  explicit OutputView(Session &session);
};

} // namespace matlens::gui
