// What `--stream` prints for each input: a line of JSON with these fields, and
// a line with the input's report.

#pragma once

#include <optional>
#include <string>
#include <vector>

namespace matlens::report {

struct StreamedPart {
  /// Tells it from the other inputs, in any run.
  std::string Id;
  /// The file that was compiled or read.
  std::string Path;
  /// The folder of the compile database, if there is one.
  std::string Build;
  /// The inputs that have a result by now, and all of them.
  size_t Done = 0, Of = 0;
  bool HasFailed = false;
  /// Its errors and warnings.
  std::string Messages;
  /// The files that it depends on, without the system's.
  std::vector<std::string> Reads;
  /// JSON, on one line that ends.
  std::string Report;

  std::string print() const;
  /// From its two lines.
  static std::optional<StreamedPart> parse(std::string_view Head,
                                           std::string_view Report);
};

} // namespace matlens::report
