// `remarks`.

#include "analyzer/cli/Commands.h"
#include "analyzer/cli/Output.h"
#include "analyzer/render/Survey.h"

using namespace llvm;

namespace matlens {

ExitStatus runRemarks(const Arguments &Args) {
  RemarkQuery Q = Args.Query;
  Q.Functions = Args.Asked.Functions;
  Q.Moved = Args.Whole.Moved;
  Survey S = surveyRemarks(Args.Whole.Inputs, Q, Args.Whole.Jobs);
  if (S.Read == 0 && !S.Failed.empty())
    return Failure;
  for (const std::string &Warning : S.Warnings)
    warn(Warning);
  ExitStatus Written = writeOutputs(Args, [&](Format As, raw_ostream &OS) {
    switch (As) {
    case Format::Json:
      return printJson(S, Q, OS);
    case Format::Csv:
      return printCsv(S, Q, OS);
    case Format::Yaml:
      return printRecords(S, remarks::Format::YAML, OS);
    case Format::Bitstream:
      return printRecords(S, remarks::Format::Bitstream, OS);
    default:
      return printText(S, Q, OS);
    }
  });
  return std::max(Written, S.Failed.empty() ? Fine : Failure);
}

} // namespace matlens
