#include "gui/view/Banner.h"

#include "gui/view/Parts.h"
#include "gui/view/Theme.h"

#include <QGridLayout>
#include <QPlainTextEdit>
#include <QToolButton>

namespace matlens::gui {

Banner::Banner(Session &session) {
  setObjectName("banner");
  setProperty("role", "banner");
  setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Fixed);
  auto *title = new ElidedLabel("caption");
  auto *details = new QPlainTextEdit;
  details->setAccessibleName("Message");
  details->setReadOnly(true);
  details->setFont(codeFont());
  details->document()->setDocumentMargin(1);
  auto *dismiss = new QToolButton;
  dismiss->setText("Dismiss");
  dismiss->setAutoRaise(true);
  auto *offer = new QToolButton;
  offer->setObjectName("offer");
  auto *grid = new QGridLayout(this);
  grid->setContentsMargins(10, 2, 6, 4);
  grid->setSpacing(0);
  grid->addWidget(title, 0, 0);
  grid->addWidget(offer, 0, 1);
  grid->addWidget(dismiss, 0, 2);
  grid->addWidget(details, 1, 0, 1, 3);
  hide();

  connect(dismiss, &QToolButton::clicked, this,
          [&session] { session.setMessage({}); });
  connect(offer, &QToolButton::clicked, this, [&session] {
    // It replaces the message that holds it.
    std::function<void()> accept = session.message().accept;
    accept();
  });
  connect(&session, &Session::messageChanged, this, [=, this, &session] {
    const Message &message = session.message();
    constexpr int longestText = 100'000;
    title->setText((message.severity == Message::Error ? "✗ " : "⚠ ") +
                   message.title);
    offer->setText(message.offer);
    offer->setVisible(!message.offer.isEmpty());
    details->setPlainText(message.details.left(longestText));
    details->setVisible(!message.details.isEmpty());
    QFontMetrics metrics = details->fontMetrics();
    int needed = metrics
                     .boundingRect(QRect(0, 0, window()->width() - 40, 0),
                                   Qt::TextWordWrap, message.details.left(2000))
                     .height();
    int mostLines = message.severity == Message::Error ? 7 : 3;
    details->setFixedHeight(
        std::min(needed, mostLines * metrics.lineSpacing()) + mostLines + 3);
    setVisible(message.severity != Message::None);
  });
}

} // namespace matlens::gui
