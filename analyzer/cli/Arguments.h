// The command line, parsed and checked.

#pragma once

#include "analyzer/driver/Compile.h"

#include <variant>

namespace matlens {

enum ExitStatus { Fine = 0, Failure = 1, WrongUsage = 2, WrongValue = 3 };

enum class Format { Text, Json, Yaml, Bitstream };

struct Arguments {
  enum { Report, Lower, Verify } Command = Report;
  std::vector<std::string> Inputs;
  Request Asked;
  std::string Output = "-";
  Format As = Format::Text;
  CodeKind Emit = CodeKind::Ir;
};

/// Gives a status instead when it has printed help, the version or an error.
std::variant<Arguments, ExitStatus> parseArguments(int Count, char **Words);

} // namespace matlens
