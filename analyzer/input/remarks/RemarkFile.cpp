#include "analyzer/input/remarks/RemarkFile.h"

#include "analyzer/input/remarks/RemarkYaml.h"
#include "analyzer/report/Paths.h"
#include "analyzer/support/Files.h"
#include "analyzer/support/Reads.h"
#include "lowering/support/Place.h"

#include "llvm/Bitstream/BitstreamReader.h"
#include "llvm/Remarks/BitstreamRemarkContainer.h"
#include "llvm/Remarks/RemarkParser.h"
#include "llvm/Support/CrashRecoveryContext.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

using namespace llvm;
namespace fs = std::filesystem;

namespace matlens {
namespace {

/// The offset of the first top-level block that does not fit the file.
std::optional<uint64_t> findBrokenBlock(StringRef Bytes) {
  BitstreamCursor Stream(Bytes.drop_front(remarks::ContainerMagic.size()));
  while (!Stream.AtEndOfStream()) {
    uint64_t Start = Stream.getCurrentByteNo() + remarks::ContainerMagic.size();
    std::optional<BitstreamEntry> Next = expectedToOptional(
        Stream.advance(BitstreamCursor::AF_DontAutoprocessAbbrevs));
    if (!Next || Next->Kind != BitstreamEntry::SubBlock ||
        errorToBool(Stream.SkipBlock()))
      return Start;
  }
  return std::nullopt;
}

Error parseBitstream(const MemoryBuffer &File, RemarkSink Take) {
  auto Parser = remarks::createRemarkParserFromMeta(
      remarks::Format::Bitstream, File.getBuffer(),
      sys::path::parent_path(File.getBufferIdentifier()));
  if (!Parser)
    return Parser.takeError();
  while (true) {
    Expected<std::unique_ptr<remarks::Remark>> Next = (*Parser)->next();
    if (!Next)
      return handleErrors(Next.takeError(),
                          [](const remarks::EndOfFileError &) {});
    Take(**Next);
  }
}

Error readBitstream(const MemoryBuffer &File, RemarkSink Take) {
  size_t Records = 0;
  std::optional<std::string> Cause = "LLVM's parser crashed";
  // LLVM's reader trusts the abbreviations that a file defines.
  CrashRecoveryContext::Enable();
  CrashRecoveryContext().RunSafely([&] {
    Error Failed = parseBitstream(File, [&](const remarks::Remark &R) {
      ++Records;
      Take(R);
    });
    Cause = Failed ? std::optional(toString(std::move(Failed))) : std::nullopt;
  });
  if (!Cause)
    return Error::success();

  Place Where{File.getBufferIdentifier().str()};
  if (std::optional<uint64_t> Offset = findBrokenBlock(File.getBuffer()))
    return errorAt(
        Where, formatv("truncated or damaged at byte {0}{1}", *Offset,
                       Records ? formatv(", after {0} records", Records).str()
                               : "; the strings of all its records come last, "
                                 "so none can be read"));
  return errorAt(Where,
                 formatv("truncated or damaged at record {0} of {1} bytes: {2}",
                         Records + 1, File.getBufferSize(),
                         StringRef(*Cause).rtrim()));
}

} // namespace

bool hasRemarkName(StringRef Path) {
  return is_contained({".yaml", ".yml", ".bitstream"}, extensionOf(Path));
}

bool isRemarkFile(const MemoryBuffer &File) {
  return hasRemarkName(File.getBufferIdentifier()) ||
         File.getBuffer().starts_with(remarks::ContainerMagic) ||
         File.getBuffer().starts_with("--- !");
}

Expected<std::vector<std::string>> findRemarkFiles(const std::string &Folder) {
  std::vector<std::string> Found;
  std::error_code Problem;
  for (sys::fs::recursive_directory_iterator
           Next(Folder, Problem, /*follow_symlinks=*/false),
       End;
       Next != End && !Problem; Next.increment(Problem))
    // The linker writes a-opt.ld.yaml, and for ThinLTO
    // a-opt.ld.yaml.thin.1.yaml.
    if (StringRef Name = sys::path::filename(Next->path());
        hasRemarkName(Name) &&
        (Name.contains(".opt.") || Name.contains("opt.ld.")))
      Found.push_back(Next->path());
  if (Problem)
    return errorAt({Folder}, "cannot search it: " + Problem.message());
  if (Found.empty())
    return errorAt({Folder},
                   "this directory has no *.opt.yaml or *.opt.bitstream file; "
                   "for its sources, name them or use -p BUILD_DIR");
  sort(Found);
  return Found;
}

Expected<std::unique_ptr<MemoryBuffer>>
openRemarkFile(const std::string &Path) {
  if (!sys::fs::is_regular_file(Path))
    return readFile(Path);
  noteRead(Path);
  ErrorOr<std::unique_ptr<MemoryBuffer>> File = MemoryBuffer::getFile(Path);
  if (!File)
    return errorAt({Path}, "cannot open it: " + File.getError().message());
  return std::move(*File);
}

fs::path locateSource(const fs::path &Written, const fs::path &RemarkFile) {
  if (Written.is_absolute())
    return Written == Written.lexically_normal() ? Written
                                                 : report::resolve(Written);
  std::error_code Ignored;
  fs::path Home = report::resolveFolder(RemarkFile).parent_path();
  for (fs::path Folder = Home; Folder.has_relative_path();
       Folder = Folder.parent_path())
    if (fs::is_regular_file(Folder / Written, Ignored))
      return report::resolve(Folder / Written);
  // Where the sources are not at hand, k.opt.yaml still lies beside k.c.
  if (!fs::exists(Written, Ignored) && !Written.has_parent_path() &&
      RemarkFile.stem() == Written.stem().concat(".opt"))
    return Home / Written;
  return Written.lexically_normal();
}

Error readRemarks(const MemoryBuffer &File, RemarkSink Take) {
  return File.getBuffer().starts_with(remarks::ContainerMagic)
             ? readBitstream(File, Take)
             : readYamlRemarks(File, Take);
}

} // namespace matlens
