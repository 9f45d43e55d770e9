#include "tests/property/Recipe.h"

#include <algorithm>
#include <random>

using namespace llvm;

namespace matlens::property {

Recipe randomRecipe(uint64_t Seed) {
  constexpr size_t RowLength = 256;
  std::mt19937_64 Random(Seed);
  Recipe R(2 + Random() % (Random() % 4 ? 7 : 16), Row(RowLength));
  for (Row &Numbers : R)
    std::ranges::generate(Numbers, std::ref(Random));
  return R;
}

Recipe shrink(Recipe Failing, function_ref<bool(Recipe &)> StillFails) {
  bool Progress = true;
  auto Try = [&](auto Edit) {
    Recipe Smaller = Failing;
    Edit(Smaller);
    if (!StillFails(Smaller))
      return false;
    Failing = std::move(Smaller);
    return Progress = true;
  };
  while (std::exchange(Progress, false)) {
    for (size_t R = Failing.size(); --R;)
      Try([&](Recipe &Rows) { Rows.erase(Rows.begin() + R); });
    for (size_t R = 0; R < Failing.size(); ++R)
      for (size_t N = 0; N < Failing[R].size(); ++N) {
        uint32_t Old = Failing[R][N];
        for (uint32_t New : {0U, Old / 2, Old - 1})
          if (New < Old && (New == 0 || Old > 2) &&
              Try([&](Recipe &Rows) { Rows[R][N] = New; }))
            break;
      }
  }
  return Failing;
}

} // namespace matlens::property
