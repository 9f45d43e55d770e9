// Optimization records in YAML. This goes to LLVM's YAML parser directly, one
// record at a time: its remark parser gives up on a file at the first flaw, and
// leaves quotes and escapes in the strings.

#pragma once

#include "analyzer/input/remarks/RemarkFile.h"

namespace matlens {

llvm::Error readYamlRemarks(const llvm::MemoryBuffer &File, RemarkSink Take);

} // namespace matlens
