// Places the instructions of a trace in the user's terms: under the chain of
// calls that leads to them, inlined or not, and on a line that the user wrote.
// All that a library does below one call is one callee.

#pragma once

#include "analyzer/count/UserCode.h"
#include "analyzer/count/walk/Trace.h"
#include "analyzer/report/Whole.h"

#include <map>

namespace matlens {

class CallTree {
public:
  CallTree(const walk::Trace &Found, const UserCode &Whose);

  struct Position {
    unsigned Callee = 0;
    /// Without its column.
    report::Location Line;
  };
  Position of(walk::Spot Where);
  /// That of a library's routine which has no code here.
  Position inRoutine(walk::Spot Call, const std::string &Name);

  /// Gives the assumption its place.
  report::Assumption placed(report::Assumption Made, walk::Spot Where);

  std::vector<report::Callee> Callees;
  /// By callee.
  std::vector<llvm::StringRef> Symbols;

private:
  Position entryOf(unsigned Context);
  Position below(Position Entry, const llvm::DILocation *At);
  Position enter(Position From, const llvm::DISubprogram *Callee,
                 llvm::StringRef Symbol);
  Position child(Position From, report::Callee Called, llvm::StringRef Symbol);

  const walk::Trace &Found;
  const UserCode &Whose;
  std::map<unsigned, Position> Entries;
  std::map<std::pair<unsigned, const llvm::DILocation *>, Position> Known;
  std::map<std::tuple<unsigned, report::Location, std::string>, unsigned>
      Children;
};

/// "Eigen::Matrix::operator=", without the arguments of any template.
std::string plainNameOf(const llvm::DISubprogram &Function);

} // namespace matlens
