#include "gui/view/WhatIfPanel.h"

#include "gui/view/Parts.h"
#include "gui/view/Theme.h"

#include <QCheckBox>
#include <QComboBox>
#include <QFormLayout>
#include <QLineEdit>
#include <QScrollArea>
#include <QToolButton>

namespace matlens::gui {
namespace {

/// Any other that LLVM knows can be typed.
const QStringList commonCpus{
    "",          "native",         "x86-64",        "x86-64-v2", "x86-64-v3",
    "x86-64-v4", "sapphirerapids", "graniterapids", "znver4",    "znver5"};

/// Those that have a value, or whose value the counts had to assume.
QStringList parametersThatMatter(const report::Function *function,
                                 const WhatIf &whatIf) {
  QStringList names;
  if (!function)
    return names;
  QStringList assumed;
  for (const report::Lowering &lowering : function->Lowerings)
    for (const report::Assumption &assumption : lowering.Assumed)
      if (assumption.namesInput())
        assumed << text(assumption.Name);
  for (const auto *inputs : {&function->Parameters, &function->Members})
    for (const std::string &input : *inputs)
      if (QString name = text(input);
          whatIf.values.contains(name) || assumed.contains(name))
        names << name;
  return names;
}

/// Nothing if the option is left at its default.
std::optional<QString> valueIn(QWidget *widget) {
  if (auto *box = qobject_cast<QCheckBox *>(widget))
    return box->isChecked() ? std::optional(QString()) : std::nullopt;
  if (auto *choice = qobject_cast<QComboBox *>(widget))
    return choice->currentIndex() > 0 ? std::optional(choice->currentText())
                                      : std::nullopt;
  QString typed = qobject_cast<QLineEdit *>(widget)->text().trimmed();
  return typed.isEmpty() ? std::nullopt : std::optional(typed);
}

} // namespace

WhatIfPanel::WhatIfPanel(Session &session)
    : m_session(session), m_fields(new QWidget),
      m_form(new QFormLayout(m_fields)), m_cpu(new QComboBox),
      m_estimate(new QCheckBox("Estimate cycles")),
      m_advise(new QCheckBox("Look for advice")) {
  m_form->setContentsMargins(8, 8, 8, 8);
  m_form->setVerticalSpacing(5);
  m_cpu->setObjectName("cpu");
  m_cpu->setEditable(true);
  m_cpu->setInsertPolicy(QComboBox::NoInsert);
  m_cpu->addItems(commonCpus);
  m_cpu->lineEdit()->setPlaceholderText("as compiled");
  m_cpu->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  m_cpu->setToolTip("--cpu: any name that LLVM knows");
  m_form->addRow("CPU", m_cpu);
  for (const OptionSpec *option : optionsOf(InApp))
    addOption(*option);
  m_flags = addField("Flags", "flags", "for clang");
  m_flags->setToolTip("Compiler flags, such as -Iinclude -DN=32");
  m_estimate->setObjectName("estimate");
  m_estimate->setToolTip("--estimate: compiles each lowering, for its spills, "
                         "its size and a model of its cycles");
  m_advise->setObjectName("advise");
  m_advise->setToolTip("--advise: tries the changes that you could make");
  for (QCheckBox *box : {m_estimate, m_advise}) {
    m_form->addRow(box);
    connect(box, &QCheckBox::clicked, this, &WhatIfPanel::apply);
  }

  auto *reset = new QToolButton;
  reset->setObjectName("reset");
  reset->setText("Reset");
  reset->setAutoRaise(true);
  auto *scroller = new QScrollArea;
  scroller->setWidget(m_fields);
  scroller->setWidgetResizable(true);
  scroller->setFocusPolicy(Qt::NoFocus);
  scroller->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  m_fields->setProperty("role", "sheet");
  stack(this, {headerBar({plainLabel("What if", "caption"), reset}), scroller});
  setFocusProxy(m_cpu);

  connect(m_cpu, &QComboBox::activated, this, &WhatIfPanel::apply);
  connect(m_cpu->lineEdit(), &QLineEdit::editingFinished, this,
          &WhatIfPanel::apply);
  connect(reset, &QToolButton::clicked, this,
          [this] { m_session.setWhatIf({}); });
  connect(&session, &Session::requestChanged, this, [this, reset] {
    showRequest();
    reset->setEnabled(m_session.request().whatIf != WhatIf());
  });
  // A field must not be deleted while it is sending a signal.
  connect(&session.selection(), &Selection::functionChanged, this,
          &WhatIfPanel::showParameters, Qt::QueuedConnection);
}

void WhatIfPanel::addOption(const OptionSpec &option) {
  QString name = text(option.Name), title = text(option.Title);
  QWidget *&widget = m_options[name];
  if (option.Switch) {
    auto *box = new QCheckBox(title);
    connect(box, &QCheckBox::clicked, this, &WhatIfPanel::apply);
    m_form->addRow(widget = box);
  } else if (!option.Choices.empty()) {
    auto *choice = new QComboBox;
    choice->addItem("no");
    for (const std::string &value : option.Choices)
      choice->addItem(text(value));
    connect(choice, &QComboBox::activated, this, &WhatIfPanel::apply);
    m_form->addRow(title, widget = choice);
  } else {
    widget = addField(title, name, text(option.Form));
  }
  widget->setObjectName(name);
  widget->setToolTip("--" + name + ": " + text(option.Help));
}

QLineEdit *WhatIfPanel::addField(const QString &label, const QString &name,
                                 const QString &placeholder) {
  auto *field = new QLineEdit;
  field->setObjectName(name);
  field->setAccessibleName(label);
  field->setPlaceholderText(placeholder);
  m_form->addRow(plainLabel(label), field);
  connect(field, &QLineEdit::editingFinished, this, &WhatIfPanel::apply);
  return field;
}

void WhatIfPanel::apply() {
  WhatIf whatIf{.cpu = m_cpu->currentText().trimmed(),
                .flags = m_flags->text().trimmed(),
                .values = m_session.request().whatIf.values,
                .estimate = m_estimate->isChecked(),
                .advise = m_advise->isChecked()};
  for (auto [name, widget] : m_options.asKeyValueRange())
    if (std::optional<QString> value = valueIn(widget))
      whatIf.options[name] = *value;
  for (auto [name, field] : m_values.asKeyValueRange())
    if (QString value = field->text().trimmed(); value.isEmpty())
      whatIf.values.remove(name);
    else
      whatIf.values[name] = value;
  m_session.setWhatIf(whatIf);
}

void WhatIfPanel::showRequest() {
  const WhatIf &whatIf = m_session.request().whatIf;
  bool hasCode = m_session.request().hasCode();
  m_fields->setEnabled(hasCode);
  setToolTip(hasCode ? "" : "Reports and remarks cannot be lowered again.");
  // A reload must not wipe what the user is typing.
  if (std::exchange(m_shown, whatIf) == whatIf)
    return;
  m_cpu->setCurrentText(whatIf.cpu);
  for (auto [name, widget] : m_options.asKeyValueRange())
    if (auto *box = qobject_cast<QCheckBox *>(widget))
      box->setChecked(whatIf.options.contains(name));
    else if (auto *choice = qobject_cast<QComboBox *>(widget))
      choice->setCurrentIndex(
          std::max(0, choice->findText(whatIf.options.value(name))));
    else
      qobject_cast<QLineEdit *>(widget)->setText(whatIf.options.value(name));
  m_flags->setText(whatIf.flags);
  m_estimate->setChecked(whatIf.estimate);
  m_advise->setChecked(whatIf.advise);
  for (auto [name, field] : m_values.asKeyValueRange())
    field->setText(whatIf.values.value(name));
}

void WhatIfPanel::showParameters() {
  const WhatIf &whatIf = m_session.request().whatIf;
  QStringList names =
      parametersThatMatter(m_session.selection().function(), whatIf);
  for (const QString &name : m_values.keys())
    if (!names.contains(name)) {
      m_values[name]->disconnect(this);
      m_form->removeRow(m_values.take(name));
    }
  for (const QString &name : names)
    if (!m_values.contains(name)) {
      m_values[name] = addField(name + " =", "value " + name, "assumed");
      m_values[name]->setText(whatIf.values.value(name));
      m_values[name]->setToolTip("--set: the value of this parameter");
    }
}

} // namespace matlens::gui
