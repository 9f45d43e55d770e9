// One listing, with how often each block runs in its margin.

#pragma once

#include "gui/model/Listing.h"
#include "gui/model/Session.h"

#include <QWidget>

class QComboBox;

namespace matlens::gui {

class CodeView;
class ElidedLabel;

/// Runs `matlens lower`. If that fails, the listing has no origins, and its
/// text says why.
void fetchListing(Job &job, const Request &request, const Subject &of,
                  const report::Lowering &lowering, const QString &kind,
                  const std::function<void(const Listing &)> &done);

class ListingPane : public QWidget {
  Q_OBJECT

public:
  ListingPane(Session &session, const QString &side);

  /// Of the selected function.
  void list(const ColumnKey &column, const QString &kind);
  void showDifference(const Listing &difference);
  void showNotice(const QString &notice);
  void find(const QString &words, bool next);

  QString target() const { return m_column.target(); }
  const Listing &listing() const { return m_listing; }

signals:
  void targetChosen(const QString &target);
  void listed();

private:
  void showListing(const Listing &listing);
  void showSelection();
  void choose(unsigned at);

  Session &m_session;
  Selection &m_selection;
  QComboBox *m_target;
  ElidedLabel *m_remark;
  CodeView *m_code;
  ColumnKey m_column{"as-built"};
  QString m_kind;
  /// The run that gives the listing, and the hash of the code that it lowers.
  QStringList m_asked;
  Listing m_listing;
  Job &m_job = m_session.newJob();
};

} // namespace matlens::gui
