// The session's message, with what the compiler said.

#pragma once

#include "gui/model/Session.h"

#include <QFrame>

namespace matlens::gui {

class Banner : public QFrame {
public:
  explicit Banner(Session &session);
};

} // namespace matlens::gui
