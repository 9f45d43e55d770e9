#include "gui/view/Highlighter.h"

#include "gui/view/Theme.h"

#include <QRegularExpression>

namespace matlens::gui {
namespace {

/// The groups of every grammar, in order. The last is a comment that goes on.
constexpr std::array colours{&Theme::quiet, &Theme::keyword, &Theme::type,
                             &Theme::name,  &Theme::number,  &Theme::quiet};
constexpr int openComment = colours.size();

QRegularExpression grammar(const char *comment, const char *keyword,
                           const char *type, const char *name,
                           const char *unclosed = "(?!)") {
  const char *literal =
      R"("(?:\\.|[^"\\])*+"|'(?:\\.|[^'\\])'|(?<![\w.%])\d[\w.]*)";
  return QRegularExpression(
      QString("(%1)|(%2)|(%3)|(%4)|(%5)|(%6)")
          .arg(comment, keyword, type, name, literal, unclosed));
}

const QRegularExpression &grammarOf(Language language) {
  static const std::array grammars{
      grammar(R"(//.*|/\*.*?\*/)",
              R"(^\s*#\s*\w+|\b(?:break|case|class|const|constexpr|continue|)"
              R"(default|do|else|enum|extern|for|goto|if|inline|namespace|)"
              R"(operator|private|public|restrict|return|sizeof|static|struct|)"
              R"(switch|template|this|typedef|typename|union|using|volatile|)"
              R"(while|__attribute__|__restrict)\b)",
              R"(\b(?:auto|bool|char|double|float|int|long|short|signed|)"
              R"(unsigned|void|_Float16|__bf16|\w+_t)\b)",
              R"(\b[A-Za-z_]\w*(?=\())", R"(/\*.*)"),
      grammar(";.*", R"((?<== )(?:tail )?[a-z]\w*|^\s*(?:tail )?[a-z]+(?= ))",
              R"(\b(?:i\d+|half|bfloat|float|double|ptr|void|label|x86_amx)\b)",
              R"([%@][\w.$-]+|^[\w.]+:)"),
      grammar(";.*", R"(^\s+[a-z][\w.]*|\bOp[A-Z]\w+)", R"(%tmm\d|\.L\w+)",
              R"(%\w+|^[\w.$]+:)"),
      grammar(R"(//.*|\(reused\)|shared with remark.*\d)",
              R"(\b[a-z_]+(?=[.(]))", R"((?<=\.)[a-z]\w*(?=\())",
              R"(%[\w.]+)")};
  return grammars[size_t(language)];
}

} // namespace

void Highlighter::reveal(const QTextBlock &line) {
  if (m_seen.contains(line.blockNumber()))
    return;
  m_seen << line.blockNumber();
  rehighlightBlock(line);
}

void Highlighter::highlightBlock(const QString &line) {
  qsizetype start = 0;
  setCurrentBlockState(0);
  if (previousBlockState() == openComment) {
    qsizetype end = line.indexOf("*/");
    start = end < 0 ? line.size() : end + 2;
    setFormat(0, start, theme().quiet);
    setCurrentBlockState(end < 0 ? openComment : 0);
  }
  if (!m_seen.contains(currentBlock().blockNumber()) && !line.contains("/*"))
    return;
  for (const QRegularExpressionMatch &word :
       grammarOf(m_language).globalMatch(line, start)) {
    int group = word.lastCapturedIndex();
    setFormat(word.capturedStart(), word.capturedLength(),
              theme().*colours[group - 1]);
    setCurrentBlockState(group == openComment ? openComment : 0);
  }
}

} // namespace matlens::gui
