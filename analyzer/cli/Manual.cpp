#include "analyzer/cli/Manual.h"

#include <CLI/CLI.hpp>

namespace matlens {
namespace {

constexpr const char *Closing = R"(.SH EXIT STATUS
.TP
.B 0
Fine.
.TP
.B 1
Bad input, or a failure.
.TP
.B 2
Wrong usage.
.TP
.B 3
A regression, or a wrong value.
.SH ENVIRONMENT
.TP
.B MATLENS_CLANG
The clang 22 to run, if not the one that matlens was built with.
.TP
.B NO_COLOR
Turns colours off.
.SH FILES
.TP
.I matlens\-tuning.json
Where bench \-\-tune saves its tiles. Only \-\-tuning makes a command read it.
.TP
.I share/matlens
Examples, and the JSON schemas.
.TP
.I share/doc/matlens
The manual.
.SH EXAMPLES
.nf
matlens compare kalman6.c \-\-cpu x86\-64\-v3
matlens report kalman6.c \-\-advise
matlens bench kalman6.c \-\-cpu native \-\-tune
matlens check \-p build \-\-baseline matlens.json \-\-target stock \-\-update
matlens check \-p build \-\-baseline matlens.json
.fi
.SH SEE ALSO
.BR clang (1),
.BR llvm\-remarkutil (1)
)";

/// One line of roff.
std::string line(const std::string &Text) {
  std::string Out = "\\&";
  for (char C : Text)
    Out += C == '\\' ? "\\e" : C == '-' ? "\\-" : std::string(1, C);
  return Out + "\n";
}

/// CLI11 puts a check after the type, as in TEXT:{ll,bc} or UINT:INT in [1 -
/// 9].
std::string valueOf(const CLI::Option &Flag) {
  std::string Type = Flag.get_type_name();
  if (size_t Choices = Type.find(":{"); Choices != std::string::npos)
    return Type.substr(Choices + 1);
  return Type.starts_with("UINT") ? "N" : Type == "TEXT:DIR" ? "DIR" : Type;
}

std::string describe(const CLI::App &Command) {
  std::string Operands, Options;
  for (const CLI::Option *Flag : Command.get_options()) {
    if (Flag == Command.get_help_ptr())
      continue;
    std::string Name = Flag->get_name(Flag->get_positional(), true);
    if (Flag->get_positional())
      Operands += " " + Name + (Flag->get_expected_max() > 1 ? "..." : "");
    else if (Flag->get_expected() != 0)
      Name += " " + valueOf(*Flag);
    Options += ".TP\n.B\n" + line(Name) + line(Flag->get_description());
  }
  return ".SS\n" + line("matlens " + Command.get_name() + Operands) +
         line(Command.get_description() + ". " + Command.get_footer()) +
         Options;
}

} // namespace

std::string manualPage(const CLI::App &Program) {
  std::string Page = ".TH MATLENS 1 \"\" \"matlens " MATLENS_VERSION "\"\n"
                     ".nh\n.ad l\n.SH NAME\nmatlens \\- " +
                     Program.get_description() +
                     "\n.SH SYNOPSIS\n.B matlens\n"
                     "COMMAND [OPTION...] INPUT... [\\-\\- CLANG_FLAG...]\n"
                     ".SH COMMANDS\n";
  for (const CLI::App *Command : Program.get_subcommands({}))
    Page += describe(*Command);
  return Page + Closing;
}

} // namespace matlens
