// Reads a JSON file, and turns a flaw in it into an error that names the file.

#pragma once

#include "analyzer/support/Files.h"
#include "analyzer/support/Json.h"
#include "lowering/support/Place.h"

#include "llvm/Support/MemoryBuffer.h"

namespace matlens {

/// By its name or by its first sign, with which neither source nor IR starts.
inline bool isJson(const llvm::MemoryBuffer &File) {
  llvm::StringRef Text = File.getBuffer();
  Text.consume_front("\xEF\xBB\xBF");
  return extensionOf(File.getBufferIdentifier()) == ".json" ||
         Text.ltrim().starts_with('{');
}

template <typename T>
llvm::Expected<T> readJson(const llvm::MemoryBuffer &File,
                           T (&Read)(const JsonCursor &)) try {
  return Read(JsonCursor::parse(File.getBuffer()));
} catch (const JsonFlaw &Flaw) {
  return errorAt({File.getBufferIdentifier().str(), Flaw.Line, Flaw.Column},
                 Flaw.what());
}

template <typename T>
llvm::Expected<T> readJsonFile(const std::string &Path,
                               T (&Read)(const JsonCursor &)) {
  llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>> File = readFile(Path);
  return File ? readJson(**File, Read) : File.takeError();
}

} // namespace matlens
