// One HTML page that needs no other file.

#pragma once

#include "analyzer/render/Document.h"
#include "analyzer/render/SourceReader.h"

namespace llvm {
class raw_ostream;
} // namespace llvm

namespace matlens {

void printHtml(const document::Document &D, SourceReader Read,
               llvm::raw_ostream &OS);

} // namespace matlens
