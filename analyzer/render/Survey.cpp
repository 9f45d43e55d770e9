#include "analyzer/render/Survey.h"

#include "analyzer/render/Csv.h"
#include "analyzer/render/Remarks.h"
#include "analyzer/render/Terminal.h"
#include "analyzer/report/StoredFormats.h"
#include "analyzer/report/tables/Words.h"
#include "lowering/support/Demangle.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Remarks/RemarkSerializer.h"
#include "llvm/Support/FormatVariadic.h"

#include <nlohmann/json.hpp>

using namespace llvm;

namespace matlens {
namespace {

using Json = nlohmann::ordered_json;

/// Demangles each symbol once.
class Wording {
public:
  StringRef name(StringRef Symbol) {
    if (!Symbol.starts_with("_Z") && !Symbol.starts_with("_R"))
      return Symbol;
    auto [Entry, IsNew] = Names.try_emplace(Symbol);
    if (IsNew)
      Entry->second = demangled(Symbol);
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
    Out.Rows[0].emplace_back(std::string(RemarkFieldNames[size_t(Field)].Name));
  Out.Rows[0].emplace_back("remarks");
  if (S.HasHotness)
    Out.Rows[0].emplace_back("hotness");
  append_range(Out.Rows[0], Q.Sums);
  auto Spell = [&](auto Number) {
    return formatv(ForPeople ? "{0:N}" : "{0}", Number).str();
  };
  for (const RemarkGroup &G : S.Groups) {
    Row &Cells = Out.Rows.emplace_back(G.Key.begin(), G.Key.end());
    Cells.emplace_back(Spell(G.Count));
    if (S.HasHotness)
      Cells.emplace_back(Spell(G.Hotness));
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

Json toJson(const Record &R, Wording &Words) {
  Json Arguments = Json::array();
  for (const remarks::Argument &A : R.Arguments)
    if (A.Key != "String")
      Arguments.push_back({{"key", A.Key.str()}, {"value", A.Val.str()}});
  return {{"kind", kindName(R.Kind).str()},
          {"pass", R.Pass.str()},
          {"name", R.Name.str()},
          {"function", Words.name(R.Symbol).str()},
          {"symbol", R.Symbol.str()},
          {"file", R.Where.SourceFilePath.str()},
          {"line", R.Where.SourceLine},
          {"column", R.Where.SourceColumn},
          {"hotness", R.Hotness ? Json(*R.Hotness) : Json()},
          {"copies", R.Copies},
          {"message", Words.message(R)},
          {"arguments", std::move(Arguments)}};
}

Json toJson(const RemarkGroup &G, const RemarkQuery &Q) {
  Json Out;
  for (auto [Field, Value] : zip(Q.GroupBy, G.Key))
    Out[std::string(RemarkFieldNames[size_t(Field)].Name)] = Value;
  Out["remarks"] = G.Count;
  Out["hotness"] = G.Hotness;
  Out["sums"] = Json::object();
  for (auto [Name, Sum] : zip(Q.Sums, G.Sums))
    Out["sums"][printable(Name)] = Sum;
  return Out;
}

std::string indented(const Json &Value) {
  return Value.dump(1, ' ', false, Json::error_handler_t::replace);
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
  const char *ListName = Q.isGrouped() ? "groups" : "remarks";
  std::string Frame = indented({{"schema", report::SurveyFormat.Schema},
                                {"kind", report::SurveyFormat.Kind},
                                {"read", S.Read},
                                {"matching", S.Matching},
                                {"distinct", S.Distinct},
                                {"failed", S.Failed},
                                {ListName, Json::array()}});
  // Millions of records would not fit in one document, so each is printed by
  // itself, into the empty list at the end of the frame.
  size_t ListEnd = Frame.rfind(']');
  OS << StringRef(Frame).take_front(ListEnd);
  ListSeparator Comma(",");
  auto Print = [&](const Json &Element) {
    OS << Comma;
    std::string Text = indented(Element);
    for (StringRef Line : split(Text, '\n'))
      OS << "\n  " << Line;
  };
  Wording Words;
  for (const Record &R : S.Records)
    Print(toJson(R, Words));
  for (const RemarkGroup &G : S.Groups)
    Print(toJson(G, Q));
  OS << (S.Records.empty() && S.Groups.empty() ? "" : "\n ")
     << Frame.substr(ListEnd) << '\n';
}

void printCsv(const Survey &S, const RemarkQuery &Q, raw_ostream &OS) {
  if (Q.isGrouped()) {
    for (const Row &Cells : groupTable(S, Q, /*ForPeople=*/false).Rows)
      printCsvRow(to_vector(map_range(Cells, std::mem_fn(&Cell::Text))), OS);
    return;
  }
  printCsvRow(std::vector<std::string>{"file", "line", "column", "kind", "pass",
                                       "name", "function", "hotness", "copies",
                                       "message"},
              OS);
  Wording Words;
  for (const Record &R : S.Records) {
    std::string Message = Words.message(R);
    replace(Message, '\n', ' ');
    printCsvRow(
        std::vector<std::string>{
            R.Where.SourceFilePath.str(), utostr(R.Where.SourceLine),
            utostr(R.Where.SourceColumn), kindName(R.Kind).str(), R.Pass.str(),
            R.Name.str(), Words.name(R.Symbol).str(),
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
