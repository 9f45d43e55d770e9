#include "analyzer/driver/Dependencies.h"

#include "analyzer/driver/Cache.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <set>

using namespace llvm;

namespace matlens {
namespace {

using Strings = std::vector<std::string>;

constexpr std::array Lists = {std::pair("files", &Dependencies::Files),
                              std::pair("own files", &Dependencies::OwnFiles),
                              std::pair("folders", &Dependencies::Folders),
                              std::pair("names", &Dependencies::Names)};

/// Null for a pipe, which must not be read here.
std::unique_ptr<MemoryBuffer> contentsOf(const std::string &Path) {
  if (!sys::fs::is_regular_file(Path))
    return nullptr;
  auto File = MemoryBuffer::getFile(Path, /*IsText=*/false,
                                    /*RequiresNullTerminator=*/false,
                                    /*IsVolatile=*/true);
  return File ? std::move(*File) : nullptr;
}

/// Clang does not list a header that it has asked for and not found.
void addProbedNames(StringRef Text, std::set<std::string> &Names) {
  for (StringRef Rest : drop_begin(split(Text, "__has_include"))) {
    Rest.consume_front("_next");
    Rest = Rest.ltrim(" \t(");
    if (Rest.consume_front("<") || Rest.consume_front("\""))
      Names.insert(Rest.take_front(Rest.find_first_of(">\"\n")).str());
  }
}

std::optional<StringRef> nameWithin(StringRef File, StringRef Folder) {
  if (File.consume_front(Folder.rtrim('/')) && File.starts_with('/'))
    return File.ltrim('/');
  return std::nullopt;
}

} // namespace

Dependencies Dependencies::from(const ReadLog &Log) {
  Dependencies Out;
  std::set<std::string> Folders(Log.Folders.begin(), Log.Folders.end()), Names;
  for (const std::string &File : std::set(Log.Files.begin(), Log.Files.end())) {
    // Each value of a flag is noted, in case that it names a file.
    if (!sys::fs::exists(File) || sys::fs::is_directory(File))
      continue;
    Out.Files.push_back(File);
    if (std::unique_ptr<MemoryBuffer> Text = contentsOf(File))
      addProbedNames(Text->getBuffer(), Names);
    for (const std::string &Folder : Log.Folders)
      if (std::optional<StringRef> Name = nameWithin(File, Folder))
        Names.insert(Name->str());
    if (none_of(Log.SystemFolders, [&](const std::string &Folder) {
          return nameWithin(File, Folder).has_value();
        })) {
      Out.OwnFiles.push_back(File);
      Folders.insert(sys::path::parent_path(File).str());
    }
  }
  Out.Folders.assign(Folders.begin(), Folders.end());
  Out.Names.assign(Names.begin(), Names.end());
  return Out;
}

void Dependencies::write(std::string &Parts) const {
  for (auto [Name, List] : Lists)
    addPart(Parts, Name, join(this->*List, StringRef("\0", 1)));
}

Dependencies Dependencies::read(const Bundle &Parts) {
  Dependencies Out;
  for (auto [Name, List] : Lists)
    for (StringRef Item : split(Parts.lookup(Name), '\0'))
      if (!Item.empty())
        (Out.*List).push_back(Item.str());
  return Out;
}

const std::string &FileStates::digestOfFile(const std::string &Path) {
  auto [Entry, IsNew] = Digests.try_emplace(Path);
  if (std::unique_ptr<MemoryBuffer> Text = IsNew ? contentsOf(Path) : nullptr) {
    // A report names a file by where its links lead.
    SmallString<128> Real;
    if (sys::fs::real_path(Path, Real))
      Real = Path;
    Entry->second = digestOf({Real.str().str(), Text->getBuffer().str()});
  }
  return Entry->second;
}

bool FileStates::has(const std::string &Folder, StringRef Name) {
  auto [Listing, IsNew] = Listings.try_emplace(Folder);
  std::error_code Problem;
  if (IsNew)
    for (sys::fs::directory_iterator Next(Folder, Problem), End;
         Next != End && !Problem; Next.increment(Problem))
      Listing->second.insert(sys::path::filename(Next->path()));
  if (!Name.starts_with('.') &&
      !Listing->second.contains(Name.split('/').first))
    return false;
  auto [Known, IsFirst] = Exists.try_emplace((Folder + "/" + Name).str());
  if (IsFirst)
    Known->second = sys::fs::exists(Known->first());
  return Known->second;
}

std::string FileStates::digestOfAll(const Dependencies &Needed) {
  Strings Parts;
  for (const std::string &File : Needed.Files)
    append_values(Parts, File, digestOfFile(File));
  std::string &Found = Parts.emplace_back();
  for (const std::string &Folder : Needed.Folders)
    for (const std::string &Name : Needed.Names)
      Found += has(Folder, Name) ? '+' : '-';
  return digestOf(Parts);
}

bool FileStates::areSteady(const Dependencies &Needed) const {
  return all_of(Needed.Files, [&](const std::string &File) {
    sys::fs::file_status Status;
    return !sys::fs::status(File, Status) && sys::fs::is_regular_file(Status) &&
           (Status.getLastModificationTime() < Start ||
            Status.getLastModificationTime() >
                std::chrono::system_clock::now());
  });
}

} // namespace matlens
