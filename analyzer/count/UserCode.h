// Tells the code that a user wrote from that of the libraries that it includes.

#pragma once

#include "llvm/ADT/DenseMap.h"

#include <filesystem>
#include <vector>

namespace llvm {
class DIFile;
class DIScope;
class Function;
} // namespace llvm

namespace matlens {

class UserCode {
public:
  /// All code is the user's.
  UserCode() = default;
  UserCode(const std::string &MainFile, const std::string &Root,
           const std::vector<std::string> &SystemFolders);

  bool isLibrary(const llvm::DIScope *Scope) const;
  bool isLibrary(const llvm::Function &F) const;

private:
  bool isLibraryFile(const std::filesystem::path &File) const;

  std::filesystem::path Main;
  std::vector<std::filesystem::path> Homes, Systems;
  mutable llvm::DenseMap<const llvm::DIFile *, bool> Known;
};

/// The body of an OpenMP region, which clang has made a function of.
bool isOutlined(llvm::StringRef Symbol);
/// The function in which the user wrote it, or null.
const llvm::Function *ownerOf(const llvm::Function &Outlined);

} // namespace matlens
