// A JSON parser spends its time on the values that it builds. So the text is
// first thinned, by following only its quotes and brackets:
//
//   {"name": "f", "nodes": [{...}, {...}], "line": 3}
//   {"name":"f","nodes":[],"line":3}

#include "analyzer/report/ReportIndex.h"

#include "analyzer/report/Json.h"

#include <algorithm>
#include <atomic>
#include <thread>

namespace matlens::report {
namespace {

constexpr std::array<std::string_view, 7> DetailKeys = {
    R"("nodes":)",     R"("regions":)", R"("expressions":)", R"("decisions":)",
    R"("arguments":)", R"("lines":)",   R"("outlines":)"};
constexpr std::string_view FunctionsKey = R"("functions":)";

constexpr std::array<int8_t, 256> DepthSteps = [] {
  std::array<int8_t, 256> Steps{};
  Steps['['] = Steps['{'] = 1;
  Steps[']'] = Steps['}'] = -1;
  return Steps;
}();

class Scanner {
public:
  explicit Scanner(std::string_view Text) : Text(Text) {}

  /// The text without white space. \p Replace sees the text so far, before each
  /// list, and may take the list off the scanner. It then stands there empty.
  std::string thin(auto Replace) {
    std::string Out;
    while (At < Text.size()) {
      char C = Text[At];
      if (C == '"') {
        size_t Start = At;
        skipString();
        Out += Text.substr(Start, At - Start);
      } else if (C == '[' && Replace(Out)) {
        Out += "[]";
      } else {
        if (!isSpace(C))
          Out += C;
        ++At;
      }
    }
    return Out;
  }

  /// Moves past the list or object that starts here, and gives its text.
  std::string_view takeBrackets() {
    // Nearly all of the text passes here, so no branch depends on a common
    // byte.
    std::string_view Rest = Text.substr(At);
    size_t Size = 0;
    int64_t Depth = 0, OutsideString = 1;
    do {
      unsigned char C = Rest[Size++];
      if (C == '\\') [[unlikely]] {
        ++Size;
        continue;
      }
      OutsideString ^= C == '"';
      Depth += DepthSteps[C] * OutsideString;
    } while (Depth != 0 && Size < Rest.size());
    At += Size;
    return Rest.substr(0, Size);
  }

  /// Moves past the list that starts here. False unless it holds only objects.
  bool takeObjects(std::vector<std::string_view> &Into) {
    do {
      ++At;
      if (next() == '{')
        Into.push_back(takeBrackets());
      else if (!Into.empty())
        return false;
    } while (!Into.empty() && next() == ',');
    bool IsClosed = next() == ']';
    ++At;
    return IsClosed;
  }

private:
  static bool isSpace(char C) {
    return C == ' ' || C == '\n' || C == '\r' || C == '\t';
  }

  char next() {
    while (At < Text.size() && isSpace(Text[At]))
      ++At;
    return At < Text.size() ? Text[At] : '\0';
  }

  void skipString() {
    for (++At; At < Text.size() && Text[At] != '"'; ++At)
      At += Text[At] == '\\';
    ++At;
  }

  std::string_view Text;
  size_t At = 0;
};

std::optional<Function> summaryOf(std::string_view Text) {
  Scanner Own(Text);
  return functionFromJson(Own.thin([&](std::string_view Before) {
    bool IsDetail = std::ranges::any_of(DetailKeys, [&](std::string_view Key) {
      return Before.ends_with(Key);
    });
    if (IsDetail)
      Own.takeBrackets();
    return IsDetail;
  }));
}

} // namespace

std::optional<ReportIndex> indexReport(std::string_view Json) {
  ReportIndex Index;
  std::atomic<bool> IsSound = true;
  Scanner Top(Json);
  std::variant<Report, std::string> Head =
      fromJson(Top.thin([&](std::string_view Before) {
        bool IsFunctions = Before.ends_with(FunctionsKey);
        if (IsFunctions && !Top.takeObjects(Index.Details))
          IsSound = false;
        return IsFunctions;
      }));
  auto *Read = std::get_if<Report>(&Head);
  if (!IsSound || !Read || !Read->Functions.empty())
    return std::nullopt;

  Index.Summary = std::move(*Read);
  Index.Summary.Functions.resize(Index.Details.size());
  std::atomic<size_t> Next = 0;
  auto Work = [&] {
    for (size_t Id = Next++; Id < Index.Details.size(); Id = Next++)
      if (std::optional<Function> F = summaryOf(Index.Details[Id]))
        Index.Summary.Functions[Id] = std::move(*F);
      else
        IsSound = false;
  };
  std::vector<std::jthread> Helpers;
  for (unsigned Core = 1; Core < std::thread::hardware_concurrency(); ++Core)
    Helpers.emplace_back(Work);
  Work();
  Helpers.clear();
  return IsSound ? std::optional(std::move(Index)) : std::nullopt;
}

} // namespace matlens::report
