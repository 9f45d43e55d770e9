// Reads a JSON file into any value that has a fromJSON.

#pragma once

#include "analyzer/support/Files.h"
#include "lowering/support/Place.h"

#include "llvm/Support/JSON.h"
#include "llvm/Support/MemoryBuffer.h"

namespace matlens {

/// By its name or by its first sign, with which neither source nor IR starts.
bool isJson(const llvm::MemoryBuffer &File);

/// An error has the line and column.
llvm::Expected<llvm::json::Value> parseJson(const llvm::MemoryBuffer &File);

template <typename T>
llvm::Error readJson(const llvm::MemoryBuffer &File, T &Into) {
  llvm::Expected<llvm::json::Value> Top = parseJson(File);
  if (!Top)
    return Top.takeError();
  llvm::json::Path::Root At;
  if (fromJSON(*Top, Into, At))
    return llvm::Error::success();
  return errorAt({File.getBufferIdentifier().str()},
                 llvm::toString(At.getError()));
}

template <typename T>
llvm::Error readJsonFile(const std::string &Path, T &Into) {
  llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>> File = readFile(Path);
  return File ? readJson(**File, Into) : File.takeError();
}

} // namespace matlens
