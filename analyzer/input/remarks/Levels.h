// LLVM's own pass reports inlined code once for each level of inlining, all
// under the outermost function's name. Only the records of that outermost level
// add up. They do not say which level they are; the file's other records do,
// since they show where functions start.

#pragma once

#include "analyzer/report/Report.h"

#include "llvm/Remarks/Remark.h"

#include <set>

namespace matlens {

class Levels {
public:
  /// Takes a record of any pass.
  void learnFrom(const llvm::remarks::Remark &R);

  /// Erases the expressions of inner levels. Says whether that took a guess.
  bool keepOutermost(const std::string &Symbol,
                     std::vector<report::Expression> &All) const;

private:
  void noteStart(llvm::StringRef Symbol,
                 const llvm::remarks::RemarkLocation &At);

  struct Function {
    report::Location Start;
    /// The lines and columns of its calls that were inlined.
    std::set<std::pair<unsigned, unsigned>> Calls;
  };
  std::map<std::string, Function, std::less<>> Functions;
  /// The files and lines at which functions start, and lambdas apart.
  std::set<std::pair<std::string, unsigned>> Starts, NestedStarts;
  bool HasInlining = false;
};

} // namespace matlens
