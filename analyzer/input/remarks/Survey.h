// Filters, deduplicates, groups and sums the remarks of any pass.

#pragma once

#include "analyzer/report/Paths.h"
#include "lowering/support/Options.h"

#include "llvm/Remarks/Remark.h"
#include "llvm/Support/Allocator.h"

namespace matlens {

enum class RemarkField { Pass, Name, Kind, File, Line, Function };
inline constexpr std::array RemarkFieldNames = {
    Spelling<RemarkField>{"pass", RemarkField::Pass},
    Spelling<RemarkField>{"name", RemarkField::Name},
    Spelling<RemarkField>{"kind", RemarkField::Kind},
    Spelling<RemarkField>{"file", RemarkField::File},
    Spelling<RemarkField>{"line", RemarkField::Line},
    Spelling<RemarkField>{"function", RemarkField::Function}};

/// "passed", "missed", "analysis" or "failure".
llvm::StringRef kindName(llvm::remarks::Type Kind);

struct RemarkQuery {
  /// Globs. A remark has to match one of each list that is not empty.
  std::vector<std::string> Passes, Names, Kinds, Files, Functions;
  uint64_t MinHotness = 0;
  bool KeepDuplicates = false;
  std::vector<RemarkField> GroupBy;
  /// The keys of arguments.
  std::vector<std::string> Sums;
  /// How many remarks or groups to keep; 0 for all.
  size_t Top = 0;
  report::PathMap Moved;

  bool isGrouped() const { return !GroupBy.empty() || !Sums.empty(); }
};

/// Like LLVM's remark, but a fifth of its size.
struct Record {
  llvm::remarks::Type Kind;
  llvm::StringRef Pass, Name, Symbol;
  /// Its file is empty if it has no place.
  llvm::remarks::RemarkLocation Where;
  std::optional<uint64_t> Hotness;
  llvm::ArrayRef<llvm::remarks::Argument> Arguments;
  /// Of everything but the hotness.
  std::pair<uint64_t, uint64_t> Hash;
  size_t Copies = 1;
};

struct RemarkGroup {
  /// In the order of the query's fields and sums.
  std::vector<std::string> Key;
  uint64_t Count = 0;
  uint64_t Hotness = 0;
  std::vector<int64_t> Sums;
};

struct Survey {
  /// One of the two, as the query asks: the hottest remarks first and then by
  /// place, or the largest groups first.
  std::vector<Record> Records;
  std::vector<RemarkGroup> Groups;
  /// All records, those that match, and those of them that are no duplicates.
  size_t Read = 0, Matching = 0, Distinct = 0;
  bool HasHotness = false;
  /// Damaged files are named on standard error too.
  std::vector<std::string> Failed;
  std::vector<std::string> Warnings;
  /// What the records point to.
  std::vector<llvm::BumpPtrAllocator> Memory;
};

/// \p Paths are files or directories. 0 jobs means one for each core.
Survey surveyRemarks(llvm::ArrayRef<std::string> Paths, const RemarkQuery &Q,
                     unsigned Jobs);

} // namespace matlens
