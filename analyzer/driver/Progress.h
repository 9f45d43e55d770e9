// A progress bar on standard error, if that is a terminal.

#pragma once

#include <cstddef>
#include <string_view>

namespace matlens {

class Progress {
public:
  /// A single step shows no bar.
  explicit Progress(size_t Steps);
  Progress(const Progress &) = delete;
  Progress &operator=(const Progress &) = delete;
  ~Progress();

  /// Prints the messages of a finished step above the bar.
  void step(std::string_view Messages, size_t Files = 1);
  size_t done() const { return Done; }

private:
  void draw() const;
  void erase() const;

  size_t Steps, Done = 0;
  bool Shown;
};

} // namespace matlens
