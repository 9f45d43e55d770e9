// matlens indents by one space a level, and no JSON string holds a line break.
// So a search finds where a function or a list ends, without parsing:
//
//   {
//    "schema": 1,                the head
//    "functions": [
//     {...},                     a batch
//     {...},
//     {...}                      another
//    ]                           the tail
//   }
//
// Each batch between the head and the tail is a small report of its own.

#include "gui/model/ReportText.h"

#include "analyzer/report/Json.h"
#include "gui/model/Job.h"

#include <QtConcurrentMap>

namespace matlens::gui {
namespace {

using Read = std::variant<report::Report, std::string>;

/// The parser's tree for this much text stays in the cache.
constexpr size_t batchBytes = 256 << 10;
constexpr std::string_view firstFunction = "\n \"functions\": [\n",
                           nextFunction = ",\n  {\n", lastFunction = "\n ]";
constexpr std::array<std::string_view, 4> details{
    R"("nodes": [)", R"("regions": [)", R"("expressions": [)",
    R"("arguments": [)"};

/// Where the line begins that closes a list with that indentation.
size_t endOfList(std::string_view text, size_t from, size_t indentation) {
  std::string margin = '\n' + std::string(indentation, ' ');
  // Brackets are rare, and spaces are half of the text.
  for (size_t at = text.find(']', from); at < text.size();
       at = text.find(']', at + 1))
    if (text.substr(0, at).ends_with(margin))
      return at - indentation;
  return text.size();
}

void append(std::string &out, std::string_view batch, Detail detail) {
  for (size_t at = 0; at < batch.size();) {
    size_t start = std::min(batch.find_first_not_of(' ', at), batch.size());
    size_t end = std::min(batch.find('\n', start), batch.size());
    std::string_view line = batch.substr(start, end - start);
    out.append(line).push_back('\n');
    bool isLeftOut =
        detail == Detail::Outline && std::ranges::count(details, line);
    at = isLeftOut ? endOfList(batch, end, start - at) : end + 1;
  }
}

} // namespace

Read readReport(std::string_view json, Detail detail) {
  size_t first =
      std::min(json.find(firstFunction), json.size()) + firstFunction.size();
  size_t last = json.rfind(lastFunction);
  if (last == std::string_view::npos || last <= first)
    return report::fromJson(json);

  struct Batch {
    std::string_view text;
    Read read;
  };
  std::vector<Batch> batches;
  for (size_t at = first; at < last;) {
    size_t end = std::min(last, json.find(nextFunction, at + batchBytes));
    batches.push_back({json.substr(at, end - at)});
    at = end + 1;
  }
  QtConcurrent::blockingMap(workers(), batches, [&](Batch &batch) {
    std::string text(json.substr(0, first));
    append(text, batch.text, detail);
    batch.read = report::fromJson(text.append(json.substr(last)));
  });

  std::vector<report::Function> functions;
  for (Batch &batch : batches) {
    auto *part = std::get_if<report::Report>(&batch.read);
    // Only the whole text gives a message with the right line in it.
    if (!part)
      return report::fromJson(json);
    std::ranges::move(part->Functions, std::back_inserter(functions));
  }
  std::get<report::Report>(batches[0].read).Functions = std::move(functions);
  return std::move(batches[0].read);
}

} // namespace matlens::gui
