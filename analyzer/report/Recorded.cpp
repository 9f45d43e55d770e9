#include "analyzer/report/Recorded.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/TargetParser/Host.h"

using namespace llvm;
namespace fs = std::filesystem;

namespace matlens {
namespace {

using Strings = std::vector<std::string>;

constexpr StringLiteral RootMark = "$ROOT";
constexpr std::array PathFlags = {
    "-I",         "-isystem", "-iquote",  "-idirafter", "-isysroot",
    "--sysroot=", "-include", "-imacros", "--config=",  "@"};

/// How CLI11 spells a flag without a value, and one that was turned off.
bool isOn(const Strings &Values) { return Values == Strings{"true"}; }
bool isOff(const Strings &Values) {
  return Values.empty() || Values == Strings{"false"};
}

std::string spell(const std::string &Name, const Strings &Values) {
  if (Name == report::ClangSetting)
    return Values.empty() ? "no clang flags" : "-- " + join(Values, " ");
  if (isOff(Values))
    return "no --" + Name;
  return "--" + Name + (isOn(Values) ? "" : " " + join(Values, ","));
}

Strings valuesOf(const report::Settings &S, const std::string &Name) {
  return S.contains(Name) ? S.at(Name) : Strings();
}

bool agrees(const std::string &Name, const Strings &Given,
            const Strings &Recorded) {
  if (Name == report::ClangSetting)
    return Given == Recorded;
  if (isOff(Given))
    return isOff(Recorded);
  return all_of(Given, [&](const std::string &Value) {
    return is_contained(Recorded, Value);
  });
}

} // namespace

Strings portableFlags(const Strings &Flags, const fs::path &Root) {
  Strings Out;
  for (size_t At = 0; At < Flags.size(); ++At) {
    std::string Flag = Flags[At];
    if (At + 1 < Flags.size() && is_contained(PathFlags, Flag) &&
        (At == 0 || Flags[At - 1] != "-Xclang"))
      Flag += Flags[++At];
    for (StringRef Prefix : PathFlags) {
      StringRef Path = Flag;
      std::error_code Ignored;
      // What is not here, such as `-include stdint.h`, is for clang to find.
      if (!Path.consume_front(Prefix) || Path.empty() ||
          !fs::exists(Path.str(), Ignored))
        continue;
      fs::path Whole = report::resolve(Path.str());
      if (std::optional<fs::path> Rest = report::pathWithin(Whole, Root))
        Flag = (Prefix + RootMark + "/" + Rest->string()).str();
      break;
    }
    Out.push_back(std::move(Flag));
  }
  return Out;
}

Strings localFlags(Strings Flags, const fs::path &Root) {
  for (std::string &Flag : Flags)
    for (StringRef Prefix : PathFlags)
      if (Flag.starts_with((Prefix + RootMark).str()))
        Flag.replace(Prefix.size(), RootMark.size(), Root.string());
  return Flags;
}

void nameNativeCpu(report::Settings &S) {
  for (auto &[Name, Values] : S)
    for (std::string &Value : Values)
      if (Name == "cpu" ? Value == "native"
                        : Value == "-march=native" || Value == "-mcpu=native")
        Value.replace(Value.find("native"), std::string::npos,
                      sys::getHostCPUName());
}

report::Settings overlay(report::Settings Recorded,
                         const report::Settings &Given) {
  for (const auto &[Name, Values] : Given)
    Recorded[Name] = Values;
  std::erase_if(Recorded, [](const auto &Setting) {
    return isOff(Setting.second) ||
           Setting.second == Strings{report::MixedSetting};
  });
  return Recorded;
}

Strings contradictions(const report::Settings &Given,
                       const report::Settings &Recorded) {
  Strings Found;
  for (const auto &[Name, Values] : Given)
    if (Strings Old = valuesOf(Recorded, Name); !agrees(Name, Values, Old))
      Found.push_back(spell(Name, Values) + " against " + spell(Name, Old));
  return Found;
}

Strings differences(const report::Settings &New, const report::Settings &Old) {
  report::Settings Either = New;
  Either.insert(Old.begin(), Old.end());
  Strings Found;
  for (const std::string &Name : make_first_range(Either)) {
    Strings Now = valuesOf(New, Name), Before = valuesOf(Old, Name);
    if (!agrees(Name, Now, Before) || !agrees(Name, Before, Now))
      Found.push_back(spell(Name, Now) + " against " + spell(Name, Before));
  }
  return Found;
}

} // namespace matlens
