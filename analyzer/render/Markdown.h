// GitHub-flavoured Markdown, for a pull request or a job's summary.

#pragma once

#include "analyzer/render/Document.h"

namespace matlens {

/// Stays under 1 MiB, and says so where that cuts it short. Charts and source
/// listings are left out.
void printMarkdown(const document::Document &D, llvm::raw_ostream &OS);

} // namespace matlens
