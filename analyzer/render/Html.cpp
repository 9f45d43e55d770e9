#include "analyzer/render/Html.h"

#include "Page.h"
#include "analyzer/render/Markup.h"
#include "analyzer/render/Roofline.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace matlens {
namespace {

using namespace document;

/// A page is sent around, so it has only the source near its notes.
constexpr unsigned LinesBefore = 8, LinesAfter = 1;
constexpr size_t MaxLineBytes = 400;

std::string expandTabs(StringRef Line) {
  std::string Out;
  for (char C : Line)
    C == '\t' ? Out.append(8 - Out.size() % 8, ' ') : Out.append(1, C);
  return Out;
}

std::vector<std::string> linesOf(StringRef Text) {
  Text.consume_front("\xEF\xBB\xBF");
  Text.consume_back("\n");
  std::vector<std::string> Lines;
  for (StringRef Line : split(Text, '\n'))
    Lines.push_back(expandTabs(clipped(Line.rtrim('\r'), MaxLineBytes)));
  return Lines;
}

class Writer {
public:
  Writer(SourceReader Read, raw_ostream &OS) : Read(Read), OS(OS) {}

  void write(const Document &D) {
    OS << "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n"
          "<meta charset=\"utf-8\">\n"
          "<meta name=\"viewport\" content=\"width=device-width\">\n"
       << "<title>" << escapeMarkup(D.Title) << "</title>\n<style>\n"
       << PageStyle << "</style>\n</head>\n<body>\n<h1 class=\""
       << (!D.Passed   ? ""
           : *D.Passed ? "better"
                       : "worse")
       << "\">" << escapeMarkup(D.Title) << "</h1>\n";
    write(D.Summary);
    for (auto [Number, S] : enumerate(D.Sections)) {
      OS << formatv("<details id=\"s{0}\" open>\n<summary><h2>{1}</h2> "
                    "<small>{2}</small></summary>\n",
                    Number + 1, escapeMarkup(S.Title),
                    escapeMarkup(S.Subtitle));
      write(S.Blocks);
      OS << "</details>\n";
    }
    OS << "<footer>" << escapeMarkup(D.Footer) << "</footer>\n<script>\n"
       << PageScript << "</script>\n</body>\n</html>\n";
  }

private:
  void write(const std::vector<Block> &Blocks) {
    for (const Block &B : Blocks)
      std::visit([this](const auto &Own) { write(Own); }, B);
  }

  void write(const Paragraph &P) {
    OS << "<p>" << escapeMarkup(P.Text) << "</p>\n";
  }

  void write(const Tree &T) {
    OS << "<pre>" << escapeMarkupLines(T.Text) << "</pre>\n";
  }

  void write(const Notes &All) {
    if (All.empty())
      return;
    OS << "<ul class=\"notes\">\n";
    for (const Note &N : All)
      OS << formatv("<li><b data-kind=\"{0}\">{0}</b> <span>{1}</span></li>\n",
                    escapeMarkup(N.Kind), escapeMarkup(N.Text));
    OS << "</ul>\n";
  }

  void write(const Index &I) { write(I.Entries, I.NameColumn); }

  void write(const Table &T, std::optional<unsigned> Linked = std::nullopt) {
    OS << "<div class=\"wide\"><table class=\"figures\">\n<thead>";
    for (auto [Number, Cells] : enumerate(T.Rows)) {
      OS << "<tr>";
      for (auto [Column, Entry] : enumerate(Cells)) {
        std::string Text = escapeMarkup(Entry.Text);
        if (Number == 0)
          Text = formatv("<button>{0}</button>", Text).str();
        else if (Linked == Column)
          Text = formatv("<a href=\"#s{0}\">{1}</a>", Number, Text).str();
        OS << formatv("<{0}{1}>{2}</{0}>", Number == 0 ? "th" : "td",
                      Column < T.TextColumns ? "" : " class=\"number\"", Text);
      }
      OS << (Number == 0 ? "</tr></thead>\n<tbody>\n" : "</tr>\n");
    }
    OS << "</tbody></table></div>\n";
  }

  void write(const Charts &All) {
    OS << "<div class=\"charts\">\n";
    for (const Chart &C : All) {
      if (C.Bars.empty())
        continue;
      uint64_t Longest = std::ranges::max(C.Bars, {}, &Chart::Bar::Value).Value;
      OS << "<figure><figcaption>" << escapeMarkup(C.Title)
         << "</figcaption>\n";
      for (const Chart::Bar &B : C.Bars)
        OS << formatv("<span title=\"{0}\">{0}</span><div><div class=\"bar "
                      "{1}\" style=\"width:{2:P2}\"></div></div>"
                      "<span class=\"number\">{3}</span>\n",
                      escapeMarkup(B.Label), B.Kind,
                      Longest ? double(B.Value) / double(Longest) : 0,
                      B.spell());
      OS << "</figure>\n";
    }
    OS << "</div>\n";
  }

  void write(const Roofline &R) { printRoofline(R, OS); }

  void write(const Listing &L) {
    auto [Entry, IsNew] = Sources.try_emplace(L.File);
    if (IsNew)
      if (std::optional<std::string> Text = Read(L.File))
        Entry->second = linesOf(*Text);
    const std::vector<std::string> &Lines = Entry->second;
    if (Lines.size() < L.ByLine.rbegin()->first)
      return write(Paragraph{
          L.File + (Lines.empty() ? " was not found; --root or --path-map can "
                                    "say where it is."
                                  : " has changed since it was counted.")});

    OS << "<div class=\"wide\"><table class=\"source\"><caption>"
       << escapeMarkup(L.File) << "</caption>\n";
    size_t Next = 0;
    for (unsigned Noted : make_first_range(L.ByLine)) {
      size_t First = Next == 0 ? Noted : Noted - std::min(Noted, LinesBefore);
      if (Next != 0 && First > Next)
        OS << "<tr><th>⋮</th><td></td></tr>\n";
      size_t Last = std::min<size_t>(Noted + LinesAfter, Lines.size());
      for (Next = std::max(Next, First); Next <= Last; ++Next) {
        OS << formatv("<tr><th>{0}</th><td><code>{1}</code>", Next,
                      escapeMarkup(Lines[Next - 1]));
        if (auto Own = L.ByLine.find(Next); Own != L.ByLine.end())
          write(Own->second);
        OS << "</td></tr>\n";
      }
    }
    OS << "</table></div>\n";
  }

  SourceReader Read;
  raw_ostream &OS;
  /// No lines at all for a file that was not found.
  std::map<std::string, std::vector<std::string>> Sources;
};

} // namespace

void printHtml(const Document &D, SourceReader Read, raw_ostream &OS) {
  Writer(Read, OS).write(D);
}

} // namespace matlens
