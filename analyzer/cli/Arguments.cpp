#include "analyzer/cli/Arguments.h"

#include "analyzer/cli/Flags.h"
#include "analyzer/cli/Settings.h"

#include "llvm/Config/llvm-config.h"
#include "llvm/Support/GlobPattern.h"

using namespace llvm;

namespace matlens {
namespace {

constexpr std::array FormatNames = {
    Spelling<Format>{"text", Format::Text},
    Spelling<Format>{"json", Format::Json},
    Spelling<Format>{"yaml", Format::Yaml},
    Spelling<Format>{"bitstream", Format::Bitstream}};

void addLoweringOptions(CLI::App &App, Arguments &Args, bool SeveralTargets) {
  Request &Asked = Args.Asked;
  std::vector<std::string> Targets = namesIn(TargetNames);
  Targets.emplace_back(StockTarget);
  CLI::Option *Target =
      App.add_option(
             "--target", Asked.Targets,
             SeveralTargets
                 ? "The lowerings to run (default vector,tiles,auto)"
                 : "How to lower; stock is LLVM's own pass (default auto)")
          ->check(CLI::IsMember(Targets))
          ->allow_extra_args(false);
  SeveralTargets ? Target->delimiter(',') : Target->expected(1);

  App.add_option("-o,--output", Args.Output,
                 "Write to this file, not standard output")
      ->type_name("FILE");
  addSettings(App, Asked);
  addSeconds(App, "--stock-time-limit", Asked.StockLimits.Time,
             "For LLVM's own pass");
  App.footer(
      "Flags after -- go to clang. An input is C, C++, .ll or .bc; - is IR on "
      "standard input.");
}

void addReportOptions(CLI::App &App, Arguments &Args) {
  Request &Asked = Args.Asked;
  App.add_option("INPUT", Args.Inputs, "The files to read")->required();
  addChoice(App, "--format", Args.As, FormatNames,
            "yaml and bitstream are LLVM's remark formats (default text)");
  addParsed(App, "--function", "GLOB", "Only the functions that match",
            "a valid glob", [&](StringRef Text) {
              Asked.Functions.push_back(Text.str());
              return !errorToBool(GlobPattern::create(Text).takeError());
            });
  addParsed(App, "--set", "NAME=VALUE", "A value for a function parameter",
            "NAME=VALUE with a whole number as the value", [&](StringRef Text) {
              auto [Name, Value] = Text.split('=');
              Name.consume_front("%");
              return !Name.empty() &&
                     !Value.getAsInteger(10, Asked.Settings[Name.str()]);
            });
  App.add_option(
         "--root", Asked.Root,
         "What paths are relative to (default: the enclosing repository)")
      ->check(CLI::ExistingDirectory);
}

} // namespace

std::variant<Arguments, ExitStatus> parseArguments(int Count, char **Words) {
  Arguments Args;
  char **End = std::find(Words, Words + Count, std::string_view("--"));
  if (End != Words + Count)
    Args.Asked.Input.ClangFlags.assign(End + 1, Words + Count);

  CLI::App App("Lowers matrix code, counts what it costs and says why.",
               "matlens");
  App.set_version_flag("--version", "matlens " MATLENS_VERSION
                                    " (LLVM " LLVM_VERSION_STRING ")");
  App.require_subcommand(1);

  CLI::App *Report = App.add_subcommand(
      "report", "Counts, expression trees and decisions for each function");
  addReportOptions(*Report, Args);
  addLoweringOptions(*Report, Args, false);

  CLI::App *Lower = App.add_subcommand("lower", "Writes the lowered code");
  Lower->add_option("INPUT", Args.Inputs, "The file to lower")
      ->required()
      ->expected(1);
  addChoice(*Lower, "--emit", Args.Emit, CodeKindNames,
            "asm and obj run the rest of the -O2 pipeline first (default ll)");
  addLoweringOptions(*Lower, Args, false);

  VerifyOptions Running;
  CLI::App *Verify = App.add_subcommand(
      "verify", "Runs each lowering against the literal reading of the code");
  addReportOptions(*Verify, Args);
  addLoweringOptions(*Verify, Args, true);
  Verify->add_option("--seed", Running.Seed, "Seeds the data")
      ->capture_default_str();
  Verify
      ->add_option("--cases", Running.Cases, "The valid cases that `ok` needs")
      ->check(CLI::Range(1, 1000000))
      ->capture_default_str();
  addSeconds(*Verify, "--time-limit", Running.TimeLimit,
             "For each function and target");

  App.failure_message([](const CLI::App *, const CLI::Error &Problem) {
    return "matlens: error: " + std::string(Problem.what()) +
           "\nRun with --help for more information.\n";
  });
  try {
    App.parse(End - Words, Words);
  } catch (const CLI::ParseError &Problem) {
    return App.exit(Problem) == 0 ? Fine : WrongUsage;
  }

  Args.Command = *Lower    ? Arguments::Lower
                 : *Verify ? Arguments::Verify
                           : Arguments::Report;
  if (*Verify)
    Args.Asked.Verify = Running;
  if (Args.Asked.Targets.empty() && *Verify)
    Args.Asked.Targets = {"vector", "tiles", "auto"};
  else if (Args.Asked.Targets.empty())
    Args.Asked.Targets = {"auto"};
  return Args;
}

} // namespace matlens
