// The report of one input of any kind.

#pragma once

#include "analyzer/driver/Request.h"
#include "analyzer/input/builds/Units.h"

namespace matlens {

class ProjectCode;

/// Belongs in a child. With \p Compiled, that has the unit's bundle.
llvm::Expected<report::Report> readUnit(const TranslationUnit &U,
                                        const Project &Whole, Request Asked,
                                        const report::Settings &MadeWith,
                                        ProjectCode *Compiled);

} // namespace matlens
