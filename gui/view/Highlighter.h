// Colours the words of the languages that the app shows.

#pragma once

#include <QSet>
#include <QSyntaxHighlighter>

namespace matlens::gui {

enum class Language { C, Ir, Assembly, Tree };

class Highlighter : public QSyntaxHighlighter {
public:
  using QSyntaxHighlighter::QSyntaxHighlighter;
  /// Takes effect with the next text.
  void setLanguage(Language language) {
    m_language = language;
    m_seen.clear();
  }
  /// Colouring a long text takes seconds, so a line waits until it is seen.
  void reveal(const QTextBlock &line);

protected:
  void highlightBlock(const QString &line) override;

private:
  Language m_language = Language::C;
  QSet<int> m_seen;
};

} // namespace matlens::gui
