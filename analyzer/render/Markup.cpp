#include "analyzer/render/Markup.h"

#include "analyzer/support/Strings.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace matlens {

std::string escapeMarkup(std::string_view Text) {
  std::string Escaped;
  raw_string_ostream OS(Escaped);
  printHTMLEscaped(printable(Text), OS);
  return Escaped;
}

std::string escapeMarkupLines(std::string_view Text) {
  std::vector<std::string> Lines;
  for (StringRef Line : split(Text, '\n'))
    Lines.push_back(escapeMarkup(Line));
  return join(Lines, "\n");
}

} // namespace matlens
