// A program is a function of its recipe: the choices that the generator made,
// in one row a statement. Every recipe gives a valid program, and 0 is always
// the simplest choice, so a failure shrinks by dropping rows and lowering
// numbers. That also shrinks shapes, which no edit of the IR could.

#pragma once

#include "llvm/ADT/STLFunctionalExtras.h"

#include <cstdint>
#include <initializer_list>
#include <vector>

namespace matlens::property {

using Row = std::vector<uint32_t>;
/// The first row holds the settings of the whole program.
using Recipe = std::vector<Row>;

Recipe randomRecipe(uint64_t Seed);

/// The smallest recipe found that still fails. StillFails may rewrite the
/// recipe into an equivalent one.
Recipe shrink(Recipe Failing, llvm::function_ref<bool(Recipe &)> StillFails);

/// Reads a row, and leaves in it the choices as they were understood.
class Choices {
public:
  explicit Choices(Row &Numbers) : Numbers(&Numbers) {}

  /// Below Count; 0 once the row has run out.
  unsigned pick(size_t Count) {
    return Next < Numbers->size() ? (*Numbers)[Next++] %= Count : 0;
  }
  bool oneIn(unsigned Count) { return pick(Count) == Count - 1; }
  template <typename T> T among(std::initializer_list<T> Options) {
    return Options.begin()[pick(Options.size())];
  }
  void dropRest() { Numbers->resize(Next); }

private:
  Row *Numbers;
  size_t Next = 0;
};

} // namespace matlens::property
