#include "analyzer/pass/TuningFile.h"

#include "analyzer/support/JsonFile.h"
#include "lowering/schedule/Tuning.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace matlens {

static constexpr int TuningSchema = 1;

static bool parseChoice(StringRef Text, TunedProduct &Entry) {
  Options Parsed;
  if (Text != StringRef(nameOf(Target::Vector)) &&
      (Text.contains('=') || !parseTile(Text, Parsed)))
    return false;
  Entry.Tile = Parsed.tileFor(Target::Tiles);
  return true;
}

static bool fromJSON(const json::Value &From, TunedProduct &Entry,
                     json::Path At) {
  json::ObjectMapper Fields(From, At);
  uint64_t Bits = 0;
  std::string Choice;
  if (!Fields || !Fields.map("cpu", Entry.Cpu) ||
      !Fields.map("vector_bits", Bits) ||
      !Fields.map("function", Entry.Function) ||
      !Fields.map("product", Entry.Product) || !Fields.map("choice", Choice))
    return false;
  Entry.VectorBits = Bits;
  bool Valid = parseChoice(Choice, Entry);
  if (!Valid)
    At.field("choice").report("expected a tile such as 8x4x2, or vector");
  return Valid;
}

namespace {

struct TuningFile {
  Tuning Entries;
};

bool fromJSON(const json::Value &From, TuningFile &File, json::Path At) {
  json::ObjectMapper Fields(From, At);
  if (!Fields)
    return false;
  if (From.getAsObject()->getString("kind") != "tuning") {
    At.report("this is not a tuning file; `matlens bench --tune` writes one");
    return false;
  }
  if (From.getAsObject()->getInteger("schema") != TuningSchema) {
    At.field("schema").report("this matlens cannot read the file's schema");
    return false;
  }
  return Fields.map("products", File.Entries);
}

} // namespace

bool isTuningFile(const MemoryBuffer &File) {
  // Most other files need not be parsed, and a report may be large.
  TuningFile Read;
  return File.getBuffer().contains("\"tuning\"") &&
         !errorToBool(readJson(File, Read));
}

Expected<Tuning> readTuning(const std::string &Path) {
  TuningFile File;
  if (Error Invalid = readJsonFile(Path, File))
    return Invalid;
  return std::move(File.Entries);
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
  auto Quoted = [](const std::string &Text) {
    return json::Value(json::isUTF8(Text) ? Text : json::fixUTF8(Text));
  };
  std::vector<std::string> Lines;
  for (const TunedProduct &T : Entries)
    Lines.push_back(formatv(
        "\n    {{\"cpu\": {0}, \"vector_bits\": {1}, \"function\": {2}, "
        "\"product\": {3}, \"choice\": \"{4}\"}",
        Quoted(T.Cpu), T.VectorBits, Quoted(T.Function), Quoted(T.Product),
        spellChoice(T)));
  return formatv("{{\n  \"schema\": {0},\n  \"kind\": \"tuning\",\n"
                 "  \"products\": [{1}\n  ]\n}\n",
                 TuningSchema, join(Lines, ","));
}

} // namespace matlens
