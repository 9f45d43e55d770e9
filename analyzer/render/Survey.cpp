#include "analyzer/render/Survey.h"

#include "analyzer/render/Csv.h"
#include "analyzer/render/Remarks.h"
#include "analyzer/render/Words.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/Remarks/RemarkSerializer.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

using namespace llvm;

namespace matlens {
namespace {

/// Demangles each symbol once.
class Wording {
public:
  StringRef name(StringRef Symbol) {
    if (!Symbol.starts_with("_Z") && !Symbol.starts_with("_R"))
      return Symbol;
    auto [Entry, IsNew] = Names.try_emplace(Symbol);
    if (IsNew)
      Entry->second = demangle(Symbol);
    return Entry->second;
  }

  std::string message(const Record &R) {
    std::string Text;
    for (const remarks::Argument &A : R.Arguments) {
      // From there on, our own records hold data and no sentence.
      if (A.Key == "Target" && R.Pass == RemarkPassName)
        break;
      Text += name(A.Val);
    }
    return StringRef(Text).rtrim().str();
  }

private:
  StringMap<std::string> Names;
};

Table groupTable(const Survey &S, const RemarkQuery &Q, bool ForPeople) {
  Table Out{{{}}, unsigned(Q.GroupBy.size())};
  for (RemarkField Field : Q.GroupBy)
    Out.Rows[0].emplace_back(RemarkFieldNames[size_t(Field)].Name);
  Out.Rows[0].emplace_back("remarks");
  if (S.HasHotness)
    Out.Rows[0].emplace_back("hotness");
  append_range(Out.Rows[0], Q.Sums);
  auto Spell = [&](auto Number) {
    return formatv(ForPeople ? "{0:N}" : "{0}", Number).str();
  };
  for (const RemarkGroup &G : S.Groups) {
    Row &Cells = Out.Rows.emplace_back(G.Key);
    Cells.push_back(Spell(G.Count));
    if (S.HasHotness)
      Cells.push_back(Spell(G.Hotness));
    append_range(Cells, map_range(G.Sums, Spell));
  }
  return Out;
}

void printRecord(const Record &R, Wording &Words, raw_ostream &OS) {
  if (R.Where.SourceFilePath.empty())
    OS << "<unknown>: ";
  else
    OS << printable(R.Where.SourceFilePath) << ':' << R.Where.SourceLine << ':'
       << R.Where.SourceColumn << ": ";
  OS.changeColor(R.Kind == remarks::Type::Passed   ? raw_ostream::GREEN
                 : R.Kind == remarks::Type::Missed ? raw_ostream::YELLOW
                                                   : raw_ostream::BLUE)
      << kindName(R.Kind);
  OS.resetColor();
  std::string Message = Words.message(R);
  auto [First, Rest] = StringRef(Message).split('\n');
  OS << ": " << printable(First) << " [" << printable(R.Pass) << '/'
     << printable(R.Name) << "] in " << printable(Words.name(R.Symbol));
  if (R.Hotness)
    OS << ", hotness " << *R.Hotness;
  if (R.Copies > 1)
    OS << ", " << R.Copies << " times";
  OS << '\n';
  if (!Rest.empty())
    for (StringRef Line : split(Rest, '\n'))
      OS << "    " << printable(Line) << '\n';
}

json::Value asJson(StringRef Text) {
  return json::isUTF8(Text) ? Text.str() : json::fixUTF8(Text);
}

void printRecord(const Record &R, Wording &Words, json::OStream &Json) {
  Json.attribute("kind", kindName(R.Kind));
  Json.attribute("pass", asJson(R.Pass));
  Json.attribute("name", asJson(R.Name));
  Json.attribute("function", asJson(Words.name(R.Symbol)));
  Json.attribute("symbol", asJson(R.Symbol));
  Json.attribute("file", asJson(R.Where.SourceFilePath));
  Json.attribute("line", R.Where.SourceLine);
  Json.attribute("column", R.Where.SourceColumn);
  Json.attribute("hotness", R.Hotness);
  Json.attribute("copies", R.Copies);
  Json.attribute("message", asJson(Words.message(R)));
  Json.attributeArray("arguments", [&] {
    for (const remarks::Argument &A : R.Arguments)
      if (A.Key != "String")
        Json.object([&] {
          Json.attribute("key", asJson(A.Key));
          Json.attribute("value", asJson(A.Val));
        });
  });
}

void printGroup(const RemarkGroup &G, const RemarkQuery &Q,
                json::OStream &Json) {
  for (auto [Field, Value] : zip(Q.GroupBy, G.Key))
    Json.attribute(RemarkFieldNames[size_t(Field)].Name, asJson(Value));
  Json.attribute("remarks", G.Count);
  Json.attribute("hotness", G.Hotness);
  Json.attributeObject("sums", [&] {
    for (auto [Name, Sum] : zip(Q.Sums, G.Sums))
      Json.attribute(printable(Name), Sum);
  });
}

} // namespace

void printText(const Survey &S, const RemarkQuery &Q, raw_ostream &OS) {
  Wording Words;
  for (const Record &R : S.Records)
    printRecord(R, Words, OS);
  if (!S.Groups.empty())
    printTable(OS, groupTable(S, Q, /*ForPeople=*/true), 0);
  OS << (S.Distinct == 0 ? "" : "\n") << counted(S.Distinct, "remark");
  if (S.Matching != S.Distinct)
    OS << ", " << counted(S.Matching - S.Distinct, "duplicate");
  if (S.Read != S.Matching)
    OS << ", " << withSeparators(S.Read - S.Matching) << " filtered out";
  OS << '\n';
}

void printJson(const Survey &S, const RemarkQuery &Q, raw_ostream &OS) {
  Wording Words;
  json::OStream Json(OS, /*IndentSize=*/1);
  Json.object([&] {
    Json.attribute("schema", report::SchemaVersion);
    Json.attribute("kind", "remarks");
    Json.attribute("read", S.Read);
    Json.attribute("matching", S.Matching);
    Json.attribute("distinct", S.Distinct);
    Json.attribute("failed", json::Array(map_range(S.Failed, asJson)));
    Json.attributeArray(Q.isGrouped() ? "groups" : "remarks", [&] {
      for (const Record &R : S.Records)
        Json.object([&] { printRecord(R, Words, Json); });
      for (const RemarkGroup &G : S.Groups)
        Json.object([&] { printGroup(G, Q, Json); });
    });
  });
  OS << '\n';
}

void printCsv(const Survey &S, const RemarkQuery &Q, raw_ostream &OS) {
  if (Q.isGrouped()) {
    for (const Row &Cells : groupTable(S, Q, /*ForPeople=*/false).Rows)
      printCsvRow(Cells, OS);
    return;
  }
  printCsvRow(Row{"file", "line", "column", "kind", "pass", "name", "function",
                  "hotness", "copies", "message"},
              OS);
  Wording Words;
  for (const Record &R : S.Records) {
    std::string Message = Words.message(R);
    replace(Message, '\n', ' ');
    printCsvRow(Row{R.Where.SourceFilePath.str(), utostr(R.Where.SourceLine),
                    utostr(R.Where.SourceColumn), kindName(R.Kind).str(),
                    R.Pass.str(), R.Name.str(), Words.name(R.Symbol).str(),
                    R.Hotness ? utostr(*R.Hotness) : "", utostr(R.Copies),
                    std::move(Message)},
                OS);
  }
}

void printRecords(const Survey &S, remarks::Format Format, raw_ostream &OS) {
  auto Serializer = cantFail(remarks::createRemarkSerializer(Format, OS));
  for (const Record &R : S.Records) {
    remarks::Remark Out;
    // LLVM has no tag to write for a kind that a damaged file left unknown.
    Out.RemarkType =
        R.Kind == remarks::Type::Unknown ? remarks::Type::Analysis : R.Kind;
    Out.PassName = R.Pass;
    Out.RemarkName = R.Name;
    Out.FunctionName = R.Symbol;
    if (!R.Where.SourceFilePath.empty())
      Out.Loc = R.Where;
    Out.Hotness = R.Hotness;
    append_range(Out.Args, R.Arguments);
    Serializer->emit(Out);
  }
  Serializer->finalize();
}

} // namespace matlens
