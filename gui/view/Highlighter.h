// Colours the words of the languages that the app shows.

#pragma once

#include <QSyntaxHighlighter>

namespace matlens::gui {

enum class Language { C, Ir, Assembly, Tree };

class Highlighter : public QSyntaxHighlighter {
public:
  using QSyntaxHighlighter::QSyntaxHighlighter;
  /// Takes effect with the next text.
  void setLanguage(Language language) { m_language = language; }

protected:
  void highlightBlock(const QString &line) override;

private:
  Language m_language = Language::C;
};

} // namespace matlens::gui
