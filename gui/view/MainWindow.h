// The window: menus, files, and what is remembered from one start to the next.

#pragma once

#include "gui/model/Session.h"

#include <QMainWindow>

class QStackedWidget;

namespace matlens::gui {

class WelcomePage;
class Workspace;

class MainWindow : public QMainWindow {
public:
  MainWindow();
  ~MainWindow() override;

  void open(const QStringList &paths);
  /// The suffix of \p path chooses PNG or SVG.
  void exportPicture(const QString &name, const QString &path);
  void setTheme(const QString &name);

  Session &session() { return m_session; }
  Workspace &workspace() { return *m_workspace; }

protected:
  void closeEvent(QCloseEvent *event) override;
  void dragEnterEvent(QDragEnterEvent *event) override;
  void dropEvent(QDropEvent *event) override;

private:
  /// What an action needs in order to be enabled.
  enum class Needs { Nothing, Input, Report, Code, Work };

  QAction *addCommand(QMenu *menu, const QString &title,
                      const QKeySequence &keys, Needs needs,
                      const std::function<void()> &perform,
                      const QString &icon = {});
  void addFileMenu();
  void addRunMenu();
  void addViewMenu();
  void addStatusBar();
  void askToSave(const QString &filters,
                 const std::function<void(const QString &)> &save);
  void showRecent();
  void showState();

  Session m_session;
  QToolBar *m_tools;
  QStackedWidget *m_pages;
  Workspace *m_workspace;
  WelcomePage *m_welcome = nullptr;
  QMenu *m_recent = nullptr;
  QAction *m_pin = nullptr;
  std::vector<std::pair<QAction *, Needs>> m_actions;
};

} // namespace matlens::gui
