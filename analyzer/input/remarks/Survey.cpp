#include "analyzer/input/remarks/Survey.h"

#include "analyzer/input/remarks/RemarkFile.h"
#include "analyzer/support/Symbols.h"
#include "lowering/support/Demangle.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/GlobPattern.h"
#include "llvm/Support/StringSaver.h"
#include "llvm/Support/ThreadPool.h"
#include "llvm/Support/xxhash.h"

#include <deque>

using namespace llvm;

namespace matlens {
namespace {

bool matchesAny(ArrayRef<std::string> Globs, StringRef Text) {
  return Globs.empty() || any_of(Globs, [&](const std::string &Glob) {
           return cantFail(GlobPattern::create(Glob)).match(Text);
         });
}

/// The whole path, or what follows any of its slashes.
bool matchesPath(ArrayRef<std::string> Globs, StringRef Path) {
  do {
    if (matchesAny(Globs, Path))
      return true;
    Path = Path.split('/').second;
  } while (!Path.empty());
  return false;
}

/// Decides once for each text whether it passes, and keeps one copy of it.
class Filter {
public:
  using Test = std::function<std::optional<std::string>(StringRef)>;
  Filter(BumpPtrAllocator &Memory, Test Accept)
      : Strings(Memory), Accept(std::move(Accept)) {}

  const std::optional<StringRef> &operator()(StringRef Text) {
    if (!Last || Last->first() != Text) {
      auto [Entry, IsNew] = Known.try_emplace(Text);
      if (IsNew)
        if (std::optional<std::string> Kept = Accept(Text))
          Entry->second = Strings.save(*Kept);
      Last = &*Entry;
    }
    return Last->second;
  }

private:
  StringSaver Strings;
  Test Accept;
  StringMap<std::optional<StringRef>> Known;
  const StringMapEntry<std::optional<StringRef>> *Last = nullptr;
};

/// A remark that stands several times is as hot as its hottest copy.
class Duplicates {
public:
  explicit Duplicates(const RemarkQuery &Q) : Keep(Q.KeepDuplicates) {}

  /// Says whether an earlier record took it in. If not, \p R must stay in
  /// place.
  bool absorb(Record &R) {
    Record *First = Keep ? &R : Seen.try_emplace(R.Hash, &R).first->second;
    if (First == &R)
      return false;
    First->Copies += R.Copies;
    First->Hotness = std::max(First->Hotness, R.Hotness);
    return true;
  }

private:
  bool Keep;
  DenseMap<std::pair<uint64_t, uint64_t>, Record *> Seen;
};

/// What one file adds to the survey.
struct Part {
  std::string Path;
  BumpPtrAllocator Memory;
  std::deque<Record> Records;
  size_t Read = 0, Matching = 0;
  std::string Messages;
};

class Collector {
public:
  Collector(const RemarkQuery &Q, Part &Out)
      : Q(Q), Out(Out), Strings(Out.Memory), Seen(Q),
        Passes(filter(Q.Passes, matchesAny)),
        Names(filter(Q.Names, matchesAny)),
        Functions(filter(Q.Functions,
                         [](auto Globs, StringRef Symbol) {
                           return isSelected(Symbol, Globs);
                         })),
        Files(Out.Memory,
              [&](StringRef File) {
                StringRef Name = *Sources(File);
                return matchesPath(Q.Files, Name) ||
                               matchesPath(Q.Files, Q.Moved(File.str()))
                           ? std::optional(Name.str())
                           : std::nullopt;
              }),
        Sources(Out.Memory, [&, Here = report::resolve(".")](StringRef File) {
          std::filesystem::path Found =
              locateSource(Q.Moved(File.str()), Out.Path);
          return report::pathWithin(Found, Here).value_or(Found).string();
        }) {}

  void operator()(const remarks::Remark &R) {
    ++Out.Read;
    remarks::RemarkLocation Where = R.Loc.value_or(remarks::RemarkLocation());
    auto Pass = Passes(R.PassName), Name = Names(R.RemarkName),
         Symbol = Functions(R.FunctionName), File = Files(Where.SourceFilePath);
    if (!Pass || !Name || !Symbol || !File ||
        !matchesAny(Q.Kinds, kindName(R.RemarkType)) ||
        R.Hotness.value_or(0) < Q.MinHotness)
      return;
    Where.SourceFilePath = *File;
    ++Out.Matching;
    Out.Records.push_back({R.RemarkType,
                           *Pass,
                           *Name,
                           *Symbol,
                           Where,
                           R.Hotness,
                           {},
                           hash(R, Where)});
    if (Seen.absorb(Out.Records.back()))
      Out.Records.pop_back();
    else
      Out.Records.back().Arguments = keepArguments(R);
  }

private:
  Filter filter(ArrayRef<std::string> Globs,
                bool (*Matches)(ArrayRef<std::string>, StringRef)) {
    return {Out.Memory, [=](StringRef Text) {
              return Matches(Globs, Text) ? std::optional(Text.str())
                                          : std::nullopt;
            }};
  }

  ArrayRef<remarks::Argument> keepArguments(const remarks::Remark &R) {
    SmallVector<remarks::Argument, 16> Kept;
    for (const remarks::Argument &A : R.Args) {
      if (Q.isGrouped() && !is_contained(Q.Sums, A.Key))
        continue;
      Kept.emplace_back(Strings.save(A.Key), Strings.save(A.Val));
      Kept.back().Loc = A.Loc;
      if (A.Loc)
        Kept.back().Loc->SourceFilePath = *Sources(A.Loc->SourceFilePath);
    }
    return ArrayRef(Kept).copy(Out.Memory);
  }

  std::pair<uint64_t, uint64_t> hash(const remarks::Remark &R,
                                     const remarks::RemarkLocation &Where) {
    std::array Numbers{unsigned(R.RemarkType), Where.SourceLine,
                       Where.SourceColumn};
    Bytes.assign(reinterpret_cast<const char *>(Numbers.begin()),
                 reinterpret_cast<const char *>(Numbers.end()));
    auto Add = [&](StringRef Text) { (Bytes += Text) += '\0'; };
    for (StringRef Text :
         {R.PassName, R.RemarkName, R.FunctionName, Where.SourceFilePath})
      Add(Text);
    for (const remarks::Argument &A : R.Args) {
      Add(A.Key);
      Add(A.Val);
    }
    XXH128_hash_t Hash = xxh3_128bits(arrayRefFromStringRef(Bytes.str()));
    return {Hash.low64, Hash.high64};
  }

  const RemarkQuery &Q;
  Part &Out;
  UniqueStringSaver Strings;
  Duplicates Seen;
  Filter Passes, Names, Functions, Files;
  /// It passes all, and names them from the current directory if they lie in
  /// it.
  Filter Sources;
  SmallString<512> Bytes;
};

void read(Part &P, const RemarkQuery &Q) {
  if (!P.Messages.empty())
    return;
  Collector Collect(Q, P);
  Expected<std::unique_ptr<MemoryBuffer>> File = openRemarkFile(P.Path);
  P.Messages = toString(File ? readRemarks(**File, Collect) : File.takeError());
}

std::deque<Part> listParts(ArrayRef<std::string> Paths) {
  std::deque<Part> Parts;
  for (const std::string &Path : Paths) {
    std::vector<std::string> Files{Path};
    if (sys::fs::is_directory(Path))
      if (Error None = findRemarkFiles(Path).moveInto(Files)) {
        Parts.push_back({.Path = Path, .Messages = toString(std::move(None))});
        continue;
      }
    for (std::string &File : Files)
      Parts.push_back({std::move(File)});
  }
  return Parts;
}

std::vector<Record *> removeDuplicates(std::deque<Part> &Parts,
                                       const RemarkQuery &Q) {
  std::vector<Record *> Distinct;
  Duplicates AcrossFiles(Q);
  for (Part &P : Parts)
    for (Record &R : P.Records)
      if (Parts.size() == 1 || !AcrossFiles.absorb(R))
        Distinct.push_back(&R);
  return Distinct;
}

void appendField(std::string &Key, const Record &R, RemarkField Field) {
  switch (Field) {
  case RemarkField::Pass:
    Key += R.Pass;
    return;
  case RemarkField::Name:
    Key += R.Name;
    return;
  case RemarkField::Kind:
    Key += kindName(R.Kind);
    return;
  case RemarkField::Function:
    Key += R.Symbol;
    return;
  case RemarkField::File:
  case RemarkField::Line:
    Key += R.Where.SourceFilePath;
    if (Field == RemarkField::Line && R.Where.SourceLine != 0)
      Key += ":" + utostr(R.Where.SourceLine);
  }
}

void group(ArrayRef<Record *> Records, const RemarkQuery &Q, Survey &Out) {
  std::vector<RemarkGroup> &Groups = Out.Groups;
  StringMap<size_t> Index;
  std::vector<bool> Summed(Q.Sums.size());
  std::string Key;
  for (const Record *R : Records) {
    Key.clear();
    for (RemarkField Field : Q.GroupBy) {
      appendField(Key, *R, Field);
      Key += '\0';
    }
    auto [Entry, IsNew] = Index.try_emplace(Key, Groups.size());
    if (IsNew) {
      Groups.push_back({.Sums = std::vector<int64_t>(Q.Sums.size())});
      for (RemarkField Field : Q.GroupBy) {
        std::string &Own = Groups.back().Key.emplace_back();
        appendField(Own, *R, Field);
        Own = Field == RemarkField::Function ? demangled(Own) : Own;
      }
    }
    RemarkGroup &G = Groups[Entry->second];
    ++G.Count;
    G.Hotness = SaturatingAdd(G.Hotness, R->Hotness.value_or(0));
    for (auto [Number, Name] : enumerate(Q.Sums)) {
      // The matrix pass repeats its keys for the counts that are shared.
      const auto *First =
          std::ranges::find(R->Arguments, Name, &remarks::Argument::Key);
      int64_t Value = 0;
      if (First == R->Arguments.end() || First->Val.getAsInteger(10, Value))
        continue;
      Summed[Number] = true;
      if (AddOverflow(G.Sums[Number], Value, G.Sums[Number]))
        G.Sums[Number] = Value < 0 ? INT64_MIN : INT64_MAX;
    }
  }
  for (auto [Name, Found] : zip(Q.Sums, Summed))
    if (!Found)
      Out.Warnings.push_back("--sum " + Name +
                             ": no remark has a whole number under that key");
  sort(Groups, [](const RemarkGroup &A, const RemarkGroup &B) {
    return std::tie(B.Sums, B.Count, A.Key) < std::tie(A.Sums, A.Count, B.Key);
  });
  if (Q.Top != 0 && Groups.size() > Q.Top)
    Groups.resize(Q.Top);
}

void list(ArrayRef<Record *> Records, const RemarkQuery &Q, Survey &Out) {
  auto Rank = [&](size_t Number) {
    const Record &R = *Records[Number];
    return std::tuple(~R.Hotness.value_or(0), R.Where.SourceFilePath,
                      R.Where.SourceLine, R.Where.SourceColumn, Number);
  };
  auto Order = to_vector(seq(Records.size()));
  std::ranges::sort(Order, {}, Rank);
  for (size_t Number : ArrayRef(Order).take_front(Q.Top ? Q.Top : Order.size()))
    Out.Records.push_back(*Records[Number]);
}

} // namespace

StringRef kindName(remarks::Type Kind) {
  return Kind == remarks::Type::Passed    ? "passed"
         : Kind == remarks::Type::Missed  ? "missed"
         : Kind == remarks::Type::Failure ? "failure"
                                          : "analysis";
}

Survey surveyRemarks(ArrayRef<std::string> Paths, const RemarkQuery &Q,
                     unsigned Jobs) {
  std::deque<Part> Parts = listParts(Paths);
  // A second thread makes every allocation dearer, and one file has no use for
  // it.
  if (Parts.size() == 1) {
    read(Parts[0], Q);
  } else {
    DefaultThreadPool Threads(hardware_concurrency(Jobs));
    for (Part &P : Parts)
      Threads.async([&] { read(P, Q); });
    Threads.wait();
  }

  Survey Out;
  for (Part &P : Parts) {
    Out.Read += P.Read;
    Out.Matching += P.Matching;
    Out.Memory.push_back(std::move(P.Memory));
    if (!P.Messages.empty()) {
      errs() << P.Messages << '\n';
      Out.Failed.push_back(P.Path);
    }
  }
  std::vector<Record *> Distinct = removeDuplicates(Parts, Q);
  Out.Distinct = Distinct.size();
  Out.HasHotness = any_of(Distinct, [](const Record *R) { return R->Hotness; });
  Q.isGrouped() ? group(Distinct, Q, Out) : list(Distinct, Q, Out);
  return Out;
}

} // namespace matlens
