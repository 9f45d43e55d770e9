// A temporary directory for a benchmark's generated inputs.

#pragma once

#include <string>

namespace matlens::bench {

extern const char *const ExamplesPath;

class Scratch {
public:
  Scratch();
  Scratch(const Scratch &) = delete;
  Scratch &operator=(const Scratch &) = delete;
  ~Scratch();

  const std::string &path() const { return Path; }
  /// Gives the file's whole path.
  std::string write(const std::string &Name, const std::string &Text) const;

private:
  std::string Path;
};

} // namespace matlens::bench
