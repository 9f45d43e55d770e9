// A report as optimization remarks. They keep the pass name, record name, keys
// and wording of LLVM's own matrix pass, so that tools written for it work.

#pragma once

#include "analyzer/report/RemarkKeys.h"
#include "analyzer/report/Report.h"

#include "llvm/Remarks/RemarkFormat.h"

namespace matlens {

struct Remark {
  struct Argument {
    std::string Key, Value;
  };
  bool Missed = false;
  /// The whole of a call is no work of that pass.
  llvm::StringRef Pass = RemarkPassName;
  std::string Name;
  report::Location Where;
  /// Their values, one after the other, are the message.
  std::vector<Argument> Message;
  /// Only written to a record file.
  std::vector<Argument> Extra;
};

std::vector<Remark> toRemarks(const report::Lowering &L);

void printRemarks(const report::Report &R, llvm::remarks::Format Format,
                  llvm::raw_ostream &OS);

} // namespace matlens
