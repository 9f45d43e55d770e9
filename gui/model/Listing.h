// One function's lowered code without its debug information, which instead
// says where each line came from.

#pragma once

#include <QString>

#include <optional>
#include <vector>

namespace matlens::gui {

struct Listing {
  struct Origin {
    /// The line of the function itself, not of what it inlined; 0 if unknown.
    unsigned line = 0;
    std::optional<unsigned> node;
    /// Of its block, in one call.
    std::optional<uint64_t> runs;
  };

  QString text;
  /// By line of the text.
  std::vector<Origin> origins;
};

/// Each takes what `matlens lower` printed.
Listing listIr(const QString &module, const QString &symbol);
Listing listAssembly(const QString &module, const QString &symbol);
Listing listSpirv(const QString &module);

/// The lines of both, each after "- " if only \p before has it, after "+ " if
/// only
/// \p now has it, and else after two spaces.
Listing differenceOf(const Listing &before, const Listing &now);

/// The first line, from 0, that multiplies on a matrix unit, else in vectors.
unsigned firstMultiply(const Listing &listing);

} // namespace matlens::gui
