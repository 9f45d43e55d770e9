#include "analyzer/pass/TuningFile.h"

#include "analyzer/report/StoredFormats.h"
#include "analyzer/support/JsonFile.h"
#include "lowering/schedule/Tuning.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace matlens {

static bool parseChoice(StringRef Text, TunedProduct &Entry) {
  Options Parsed;
  if (Text != StringRef(nameOf(Target::Vector)) &&
      (Text.contains('=') || !parseTile(Text, Parsed)))
    return false;
  Entry.Tile = Parsed.tileFor(Target::Tiles);
  return true;
}

static Tuning readEntries(const JsonCursor &Top) {
  report::TuningFormat.require(
      Top, "this is not a tuning file; `matlens bench --tune` writes one");
  Tuning Entries;
  for (const JsonCursor &From : Top["products"].elements()) {
    Entries.push_back({From["cpu"].text(),
                       unsigned(From["vector_bits"].count()),
                       From["function"].text(), From["product"].text()});
    if (!parseChoice(From["choice"].text(), Entries.back()))
      From.reject("choice", "expected a tile such as 8x4x2, or vector");
  }
  return Entries;
}

bool isTuningFile(const MemoryBuffer &File) {
  // Most other files need not be parsed, and a report may be large.
  return File.getBuffer().contains("\"tuning\"") &&
         !errorToBool(readJson(File, readEntries).takeError());
}

Expected<Tuning> readTuning(const std::string &Path) {
  return readJsonFile(Path, readEntries);
}

void replaceTuning(Tuning &Entries, const report::Function &F) {
  for (const report::Tuned &T : F.Tuning)
    erase_if(Entries, [&](const TunedProduct &Old) {
      return Old.Cpu == T.Cpu && Old.VectorBits == T.VectorBits &&
             Old.Function == F.Symbol && Old.Product == T.Product;
    });
  for (const report::Tuned &T : F.Tuning)
    if (TunedProduct New{T.Cpu, T.VectorBits, F.Symbol, T.Product};
        parseChoice(T.Choice, New))
      Entries.push_back(std::move(New));
}

std::string printTuning(Tuning Entries) {
  std::ranges::sort(Entries, {}, &TunedProduct::key);
  std::vector<std::string> Lines;
  for (const TunedProduct &T : Entries)
    Lines.push_back(formatv(
        "\n    {{\"cpu\": {0}, \"vector_bits\": {1}, \"function\": {2}, "
        "\"product\": {3}, \"choice\": \"{4}\"}",
        asJson(T.Cpu), T.VectorBits, asJson(T.Function), asJson(T.Product),
        spellChoice(T)));
  return formatv("{{\n  \"schema\": {0},\n  \"kind\": \"tuning\",\n"
                 "  \"products\": [{1}\n  ]\n}\n",
                 report::TuningFormat.Schema, join(Lines, ","));
}

} // namespace matlens
