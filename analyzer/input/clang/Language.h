// The language of a file, as clang's driver sees it.

#pragma once

#include "analyzer/input/clang/Flags.h"

namespace matlens {

struct Language {
  enum Family { Source, Header, Assembly, Fortran, Gpu, Ir, Other } Is = Other;
  /// The word after `-x` under which clang compiles it to code, as it would not
  /// a header, and writes nothing else, as it would for a module.
  std::string Name;
};

/// By the last `-x` of \p Flags, else by the extension.
Language languageOf(llvm::StringRef Path, llvm::ArrayRef<Flag> Flags = {});

/// Whether the name is that of a source or a header, in any language.
bool hasSourceName(llvm::StringRef Path);

} // namespace matlens
