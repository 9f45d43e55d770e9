// Reads the JSON files that users keep and edit, with messages that say where
// the flaw is. It does not use LLVM.

#pragma once

#include <cstdint>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace matlens {

/// Everything in this file throws it. Line 0 means that the line is unknown.
struct JsonFlaw : std::runtime_error {
  unsigned Line, Column;

  explicit JsonFlaw(const std::string &Cause, unsigned Line = 0,
                    unsigned Column = 0)
      : std::runtime_error(Cause), Line(Line), Column(Column) {}
};

/// A value in a document, and the path that leads to it.
class JsonCursor {
public:
  /// Beside invalid JSON, it refuses a key that stands twice.
  static JsonCursor parse(std::string_view Text);

  /// Nothing if the key is missing or null.
  std::optional<JsonCursor> find(const std::string &Key) const;
  JsonCursor operator[](const std::string &Key) const;
  std::vector<std::string> keys() const;
  std::vector<JsonCursor> elements() const;

  std::string text() const;
  std::vector<std::string> texts() const;
  uint64_t count() const;
  int64_t integer() const;
  double number() const;
  bool flag() const;
  const nlohmann::json &value() const { return *Value; }

  /// These give "", 0, false and no elements if the key is missing.
  std::string text(const std::string &Key) const;
  uint64_t count(const std::string &Key) const;
  bool flag(const std::string &Key) const;
  std::vector<JsonCursor> elements(const std::string &Key) const;

  [[noreturn]] void reject(const std::string &Cause) const;
  [[noreturn]] void reject(const std::string &Key,
                           const std::string &Cause) const;

private:
  JsonCursor(std::shared_ptr<const nlohmann::json> Value, std::string Path)
      : Value(std::move(Value)), Path(std::move(Path)) {}
  void expect(bool Holds, const char *What) const;
  std::string pathTo(const std::string &Key) const;

  /// It keeps the whole document alive.
  std::shared_ptr<const nlohmann::json> Value;
  std::string Path;
};

/// As a JSON string. Bytes that are not UTF-8 are replaced.
std::string asJson(std::string_view Text);

} // namespace matlens
