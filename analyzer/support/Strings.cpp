#include "analyzer/support/Strings.h"

#include "analyzer/support/Json.h"

#include <algorithm>
#include <array>
#include <charconv>

namespace matlens {

static std::string spell(double Number, std::chars_format Format,
                         int Decimals) {
  // The largest double has 309 digits.
  std::array<char, 400> Digits;
  return {Digits.data(),
          std::to_chars(Digits.begin(), Digits.end(), Number, Format, Decimals)
              .ptr};
}

std::string withSeparators(uint64_t Number) {
  std::string Text = std::to_string(Number);
  for (size_t End = Text.size(); End > 3; End -= 3)
    Text.insert(End - 3, ",");
  return Text;
}

std::string fixedPoint(double Number, int Decimals) {
  return spell(Number, std::chars_format::fixed, Decimals);
}

std::string asPercent(double Share, int Decimals) {
  return fixedPoint(Share * 100, Decimals) + "%";
}

std::string withExponent(double Number) {
  std::string Text = spell(Number, std::chars_format::scientific, 1);
  std::ranges::replace(Text, 'e', 'E');
  return Text;
}

std::string counted(uint64_t Count, const std::string &Noun) {
  return withSeparators(Count) + " " + Noun + (Count == 1 ? "" : "s");
}

std::string joined(const std::vector<std::string> &Parts,
                   std::string_view Between) {
  std::string Text;
  for (const std::string &Part : Parts) {
    if (&Part != Parts.data())
      Text += Between;
    Text += Part;
  }
  return Text;
}

std::string printable(std::string_view Text) {
  // Only text with other letters can be invalid, and it is rare.
  bool IsAscii =
      std::ranges::all_of(Text, [](unsigned char C) { return C < 0x80; });
  std::string Safe =
      IsAscii ? std::string(Text) : JsonCursor::parse(asJson(Text)).text();
  for (char &C : Safe)
    if (static_cast<unsigned char>(C) < ' ' || C == '\x7f')
      C = '?';
  // U+FFFE and U+FFFF are valid UTF-8, but no characters, and XML refuses them.
  for (size_t At = 0; (At = Safe.find("\xEF\xBF", At)) != std::string::npos;
       ++At)
    if (Safe[At + 2] == '\xBE' || Safe[At + 2] == '\xBF')
      Safe.replace(At, 3, "?");
  return Safe;
}

std::string clipped(std::string_view Text, size_t Bytes) {
  if (Text.size() <= Bytes)
    return std::string(Text);
  while (Bytes > 0 && (Text[Bytes] & 0xC0) == 0x80)
    --Bytes;
  return std::string(Text.substr(0, Bytes)) + "...";
}

} // namespace matlens
