// Reads and writes the files that a user names.

#pragma once

#include "llvm/Support/Error.h"

#include <filesystem>

namespace llvm {
class MemoryBuffer;
} // namespace llvm

namespace matlens {

inline constexpr uint64_t MaxInputBytes = uint64_t{256} << 20;

/// With its dot, in lower case.
std::string extensionOf(llvm::StringRef Path);

/// `-` is standard input, which is named "<stdin>". Refuses a directory and a
/// file that is empty or too large.
llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
readFile(const std::string &Path);

/// The regular file, present or not, that writing to \p Path would replace.
/// Nothing for `-`, a device, a pipe or an open stream such as /dev/stdout.
std::optional<std::filesystem::path> replacedBy(const std::string &Path);

/// An old file stays until the new one is complete, and passes on its mode.
/// Refuses to replace one that the run has read; see Reads.h.
llvm::Error writeFile(const std::string &Path, llvm::StringRef Bytes);

/// Runs \p Update, which reads the file and writes it again, while no other
/// matlens does the same.
void withFileLocked(const std::string &Path, llvm::function_ref<void()> Update);

} // namespace matlens
