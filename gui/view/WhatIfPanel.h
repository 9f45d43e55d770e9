// The settings that lower the selected function again as soon as they change.

#pragma once

#include "gui/model/Session.h"
#include "lowering/support/OptionTable.h"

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
  void addOption(const OptionSpec &option);
  void apply();
  void applySizes();
  void showRequest();
  void showParameters();
  QLineEdit *addField(const QString &label, const QString &name,
                      const QString &placeholder,
                      void (WhatIfPanel::*changed)() = &WhatIfPanel::apply);

  Session &m_session;
  QWidget *m_fields;
  QFormLayout *m_form;
  QComboBox *m_cpu;
  QCheckBox *m_advise;
  QLineEdit *m_flags;
  /// By option of the engine: a check box, a combo box or a line.
  QMap<QString, QWidget *> m_options;
  QMap<QString, QLineEdit *> m_values;
  WhatIf m_shown;
  /// The symbol that the sizes are shown for, and those.
  std::pair<std::string, Sizes> m_shownSizes;
};

} // namespace matlens::gui
