#include "analyzer/cli/Formats.h"

#include "analyzer/cli/Output.h"
#include "analyzer/input/clang/Language.h"
#include "analyzer/render/Csv.h"
#include "analyzer/render/Dot.h"
#include "analyzer/render/Html.h"
#include "analyzer/render/Junit.h"
#include "analyzer/render/Markdown.h"
#include "analyzer/render/Remarks.h"
#include "analyzer/render/Sarif.h"
#include "analyzer/render/Text.h"
#include "analyzer/report/Json.h"
#include "analyzer/support/Files.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;

namespace matlens {
namespace {

/// A report may come from anyone, and so may a `#line`. Neither may bring into
/// a page, which is then sent on, a file that is no code of this project.
bool mayQuote(const std::string &Path, const std::string &Root) {
  return report::pathWithin(Path, Root) && sys::fs::is_regular_file(Path) &&
         (hasSourceName(Path) ||
          is_contained({".ll", ".mlir"}, extensionOf(Path)));
}

auto sourcesUnder(const std::string &Root) {
  return [&Root](const std::string &File) -> std::optional<std::string> {
    std::string Path = report::resolve(std::filesystem::path(Root) / File);
    if (!mayQuote(Path, Root))
      return std::nullopt;
    auto Text = expectedToOptional(readFile(Path));
    return Text ? std::optional((*Text)->getBuffer().str()) : std::nullopt;
  };
}

} // namespace

ExitStatus writeReport(const report::Report &R, const Arguments &Args) {
  auto [PrintText, MakeDocument] =
      Args.Run == Command::Verify
          ? std::pair(&printVerdicts, &document::ofVerdicts)
      : Args.Run == Command::Bench ? std::pair(&printTimes, &document::ofTimes)
      : Args.Run == Command::Compare
          ? std::pair(&printComparison, &document::ofComparison)
          : std::pair(&printReport, &document::ofReport);
  return writeOutputs(Args, [&](Format As, raw_ostream &OS) {
    switch (As) {
    case Format::Text:
      return PrintText(R, OS);
    case Format::Json:
      OS << report::toJson(R);
      return;
    case Format::Markdown:
      return printMarkdown(MakeDocument(R), OS);
    case Format::Html:
      return printHtml(MakeDocument(R), sourcesUnder(Args.Asked.Root), OS);
    case Format::Sarif:
      return printSarif(R, sourcesUnder(Args.Asked.Root), OS);
    case Format::Junit:
      return printJunit(R, OS);
    case Format::Csv:
      return printCsv(R, OS);
    case Format::Dot:
      return printDot(R, OS);
    case Format::Yaml:
      return printRemarks(R, remarks::Format::YAML, OS);
    case Format::Bitstream:
      return printRemarks(R, remarks::Format::Bitstream, OS);
    }
  });
}

ExitStatus writeDiff(const report::Diff &D, const report::Report &New,
                     const Arguments &Args) {
  return writeOutputs(Args, [&](Format As, raw_ostream &OS) {
    switch (As) {
    case Format::Text:
      return printDiff(D, OS);
    case Format::Json:
      OS << report::toJson(D);
      return;
    case Format::Markdown:
      return printMarkdown(document::ofDiff(D), OS);
    case Format::Html:
      return printHtml(document::ofDiff(D), sourcesUnder(Args.Asked.Root), OS);
    case Format::Sarif:
      return printSarif(D, sourcesUnder(Args.Asked.Root), OS);
    case Format::Junit:
      return printJunit(D, OS);
    case Format::Csv:
      return printCsv(D, OS);
    case Format::Dot:
      return printDot(D, New, OS);
    case Format::Yaml:
    case Format::Bitstream:
      llvm_unreachable("the parser offers these for reports only");
    }
  });
}

} // namespace matlens
