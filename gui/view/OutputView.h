// The lowered code of the selected function: under the selected target, and
// beside it under another or as its difference from the pinned run.

#pragma once

#include "gui/model/Listing.h"
#include "gui/model/Session.h"

#include <QWidget>

class QComboBox;
class QLineEdit;
class QToolButton;

namespace matlens::gui {

class ListingPane;

class OutputView : public QWidget {
public:
  explicit OutputView(Session &session);

protected:
  void showEvent(QShowEvent *) override { refresh(); }

private:
  /// A symbol, a column and a kind of code.
  using Key = std::tuple<std::string, QString, QString>;

  void refresh();
  void showDifference();
  void keepPinnedListings();
  void fetchPinned(const Key &key, const std::function<void()> &then);
  void save();

  Session &m_session;
  QComboBox *m_kind;
  QLineEdit *m_search;
  QToolButton *m_difference;
  ListingPane *m_left, *m_right;
  /// The source may change, so these are made when the run is pinned.
  RunPointer m_pinned;
  std::map<Key, Listing> m_pinnedListings;
  Job &m_pinnedJob = m_session.newJob();
};

} // namespace matlens::gui
