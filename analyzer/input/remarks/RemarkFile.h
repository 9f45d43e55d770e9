// Finds and reads optimization records, as YAML or as bitstream.

#pragma once

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Remarks/Remark.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

#include <filesystem>

namespace matlens {

/// The record's strings last only for the call.
using RemarkSink = llvm::function_ref<void(const llvm::remarks::Remark &)>;

bool hasRemarkName(llvm::StringRef Path);
/// By its name or by its first bytes.
bool isRemarkFile(const llvm::MemoryBuffer &File);

/// The *.opt.yaml and *.opt.bitstream files under \p Folder, sorted. It is an
/// error if there are none.
llvm::Expected<std::vector<std::string>>
findRemarkFiles(const std::string &Folder);

/// Unlike other inputs, a remark file may be empty or of any size.
llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
openRemarkFile(const std::string &Path);

/// A record names its source as the compile command did, and does not say where
/// that ran. The nearest folder around the remark file that has the source
/// counts. The result is absolute, unless there is none such.
std::filesystem::path locateSource(const std::filesystem::path &Written,
                                   const std::filesystem::path &RemarkFile);

/// Hands over every record that can be read. The error says where the others
/// are.
llvm::Error readRemarks(const llvm::MemoryBuffer &File, RemarkSink Take);

} // namespace matlens
