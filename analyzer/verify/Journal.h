// The child that runs the code may die at any moment. So before each step it
// writes, as a line of JSON, what the result is if it does, and the parent
// believes the last line.

#pragma once

#include "analyzer/report/Verification.h"

#include "llvm/ADT/Twine.h"

namespace matlens::run {

class Journal {
public:
  explicit Journal(llvm::raw_ostream &Stream) : Stream(Stream) {}

  void write(report::Verdict Result, const llvm::Twine &Reason);
  /// Writes that, and ends the process.
  [[noreturn]] void condemn(const llvm::Twine &Fault);
  static report::Verification read(llvm::StringRef Output);

  /// The evidence that goes into each line.
  report::Verification SoFar;

private:
  llvm::raw_ostream &Stream;
};

} // namespace matlens::run
