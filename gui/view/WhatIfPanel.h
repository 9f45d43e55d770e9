// The settings that lower the code again as soon as they change.

#pragma once

#include "gui/model/Session.h"

#include <QWidget>

class QCheckBox;
class QComboBox;
class QFormLayout;
class QLineEdit;

namespace matlens::gui {

class WhatIfPanel : public QWidget {
public:
  explicit WhatIfPanel(Session &session);

private:
  void apply();
  void showRequest();
  void showParameters();
  QLineEdit *addField(const QString &label, const QString &name,
                      const QString &placeholder);

  Session &m_session;
  QWidget *m_fields;
  QFormLayout *m_form;
  QComboBox *m_cpu, *m_narrow;
  QCheckBox *m_contract, *m_reassoc, *m_estimate, *m_advise;
  QLineEdit *m_tiles, *m_flags;
  QMap<QString, QLineEdit *> m_values;
  WhatIf m_shown;
};

} // namespace matlens::gui
