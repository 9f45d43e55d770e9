// One HTML page that needs no other file.

#pragma once

#include "analyzer/render/Document.h"

#include "llvm/ADT/STLFunctionalExtras.h"

namespace matlens {

/// The text of a file that a report names, if it can be found.
using SourceReader =
    llvm::function_ref<std::optional<std::string>(const std::string &File)>;

void printHtml(const document::Document &D, SourceReader Read,
               llvm::raw_ostream &OS);

} // namespace matlens
