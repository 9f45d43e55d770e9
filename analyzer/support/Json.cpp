#include "analyzer/support/Json.h"

#include <nlohmann/json.hpp>
#include <set>

using nlohmann::json;

namespace matlens {
namespace {

constexpr size_t MaxDepth = 100;

JsonFlaw flawAt(std::string_view Text, size_t Offset,
                const std::string &Cause) {
  std::string_view Before = Text.substr(0, Offset);
  return JsonFlaw(Cause, std::ranges::count(Before, '\n') + 1,
                  Before.size() - Before.rfind('\n'));
}

/// Of two equal keys the parser drops one without a word, and what copies or
/// prints a document recurses once for each level.
void checkStructure(std::string_view Text) {
  std::vector<std::set<std::string_view>> OpenKeys;
  std::string_view LastString;
  for (size_t At = 0; At < Text.size(); ++At) {
    char C = Text[At];
    if (C == '"') {
      size_t Start = At++;
      while (At < Text.size() && Text[At] != '"')
        At += Text[At] == '\\' ? 2 : 1;
      LastString = Text.substr(Start, At + 1 - Start);
    } else if (C == '[' || C == '{') {
      if (OpenKeys.size() == MaxDepth)
        throw JsonFlaw("the JSON is nested too deeply");
      OpenKeys.emplace_back();
    } else if (!OpenKeys.empty() && (C == ']' || C == '}')) {
      OpenKeys.pop_back();
    } else if (!OpenKeys.empty() && C == ':' &&
               !OpenKeys.back().insert(LastString).second) {
      throw flawAt(Text, At,
                   "the key " + std::string(LastString) + " stands twice");
    }
  }
}

} // namespace

JsonCursor JsonCursor::parse(std::string_view Text) {
  if (Text.starts_with("\xFF\xFE") || Text.starts_with("\xFE\xFF"))
    throw JsonFlaw("the file is UTF-16; save it as UTF-8");
  if (Text.find("\n<<<<<<< ") != Text.npos)
    throw JsonFlaw("the file has an unresolved merge conflict");
  checkStructure(Text);
  try {
    return {std::make_shared<const json>(json::parse(Text)), ""};
  } catch (const json::parse_error &Problem) {
    // The library's own words for the place come first.
    std::string Message = Problem.what();
    throw flawAt(Text, Problem.byte - 1,
                 "invalid JSON" + Message.substr(Message.find(": ")));
  } catch (const json::exception &Problem) {
    throw JsonFlaw(std::string("invalid JSON: ") + Problem.what());
  }
}

std::optional<JsonCursor> JsonCursor::find(const std::string &Key) const {
  expect(Value->is_object(), "an object");
  auto Found = Value->find(Key);
  if (Found == Value->end() || Found->is_null())
    return std::nullopt;
  return JsonCursor({Value, &*Found}, pathTo(Key));
}

JsonCursor JsonCursor::operator[](const std::string &Key) const {
  std::optional<JsonCursor> Found = find(Key);
  if (!Found)
    reject(Key, "a value is missing");
  return *Found;
}

std::vector<std::string> JsonCursor::keys() const {
  expect(Value->is_object(), "an object");
  std::vector<std::string> All;
  for (const auto &Member : Value->items())
    All.push_back(Member.key());
  return All;
}

std::vector<JsonCursor> JsonCursor::elements() const {
  expect(Value->is_array(), "an array");
  std::vector<JsonCursor> All;
  for (const json &Element : *Value)
    All.push_back(
        {{Value, &Element}, Path + "[" + std::to_string(All.size()) + "]"});
  return All;
}

std::string JsonCursor::text() const {
  expect(Value->is_string(), "a string");
  return Value->get<std::string>();
}

std::vector<std::string> JsonCursor::texts() const {
  std::vector<std::string> All;
  for (const JsonCursor &Element : elements())
    All.push_back(Element.text());
  return All;
}

uint64_t JsonCursor::count() const {
  expect(Value->is_number_unsigned(), "a whole number that is not negative");
  return Value->get<uint64_t>();
}

int64_t JsonCursor::integer() const {
  expect(Value->is_number_integer(), "a whole number");
  return Value->get<int64_t>();
}

double JsonCursor::number() const {
  expect(Value->is_number(), "a number");
  return Value->get<double>();
}

bool JsonCursor::flag() const {
  expect(Value->is_boolean(), "true or false");
  return Value->get<bool>();
}

std::string JsonCursor::text(const std::string &Key) const {
  std::optional<JsonCursor> Found = find(Key);
  return Found ? Found->text() : "";
}

uint64_t JsonCursor::count(const std::string &Key) const {
  std::optional<JsonCursor> Found = find(Key);
  return Found ? Found->count() : 0;
}

bool JsonCursor::flag(const std::string &Key) const {
  std::optional<JsonCursor> Found = find(Key);
  return Found && Found->flag();
}

std::vector<JsonCursor> JsonCursor::elements(const std::string &Key) const {
  std::optional<JsonCursor> Found = find(Key);
  return Found ? Found->elements() : std::vector<JsonCursor>();
}

void JsonCursor::reject(const std::string &Cause) const {
  throw JsonFlaw(Path.empty() ? Cause : Cause + " at " + Path);
}

void JsonCursor::reject(const std::string &Key,
                        const std::string &Cause) const {
  throw JsonFlaw(Cause + " at " + pathTo(Key));
}

void JsonCursor::expect(bool Holds, const char *What) const {
  if (!Holds)
    reject(std::string("expected ") + What);
}

std::string JsonCursor::pathTo(const std::string &Key) const {
  return Path.empty() ? Key : Path + "." + Key;
}

std::string asJson(std::string_view Text) {
  return json(Text).dump(-1, ' ', false, json::error_handler_t::replace);
}

} // namespace matlens
