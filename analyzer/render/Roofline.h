// A roofline chart, as SVG for an HTML page.

#pragma once

#include "analyzer/render/Document.h"

namespace llvm {
class raw_ostream;
} // namespace llvm

namespace matlens {

void printRoofline(const document::Roofline &Chart, llvm::raw_ostream &OS);

} // namespace matlens
