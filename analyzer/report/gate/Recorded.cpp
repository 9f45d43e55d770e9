#include "analyzer/report/gate/Recorded.h"

#include "analyzer/support/Strings.h"

#include <algorithm>

namespace fs = std::filesystem;

namespace matlens::report {
namespace {

using Strings = std::vector<std::string>;

constexpr std::string_view RootMark = "$ROOT";
constexpr std::array PathFlags = {
    "-I",         "-isystem", "-iquote",  "-idirafter", "-isysroot",
    "--sysroot=", "-include", "-imacros", "--config=",  "@"};

/// How CLI11 spells a flag without a value, and one that was turned off.
bool isOn(const Strings &Values) { return Values == Strings{"true"}; }
bool isOff(const Strings &Values) {
  return Values.empty() || Values == Strings{"false"};
}

std::string spell(const std::string &Name, const Strings &Values) {
  if (Name == ClangSetting)
    return Values.empty() ? "no clang flags" : "-- " + joined(Values, " ");
  if (isOff(Values))
    return "no --" + Name;
  return "--" + Name + (isOn(Values) ? "" : " " + joined(Values, ","));
}

Strings valuesOf(const Settings &S, const std::string &Name) {
  return S.contains(Name) ? S.at(Name) : Strings();
}

bool agrees(const std::string &Name, const Strings &Given,
            const Strings &Recorded) {
  if (Name == ClangSetting)
    return Given == Recorded;
  if (isOff(Given))
    return isOff(Recorded);
  return std::ranges::all_of(Given, [&](const std::string &Value) {
    return std::ranges::count(Recorded, Value) != 0;
  });
}

} // namespace

Strings portableFlags(const Strings &Flags, const fs::path &Root) {
  Strings Out;
  for (size_t At = 0; At < Flags.size(); ++At) {
    std::string Flag = Flags[At];
    if (At + 1 < Flags.size() && std::ranges::count(PathFlags, Flag) &&
        (At == 0 || Flags[At - 1] != "-Xclang"))
      Flag += Flags[++At];
    for (std::string Prefix : PathFlags) {
      std::string Path =
          Flag.starts_with(Prefix) ? Flag.substr(Prefix.size()) : "";
      std::error_code Ignored;
      // What is not here, such as `-include stdint.h`, is for clang to find.
      if (Path.empty() || !fs::exists(Path, Ignored))
        continue;
      fs::path Whole = resolve(Path);
      if (std::optional<fs::path> Rest = pathWithin(Whole, Root))
        Flag = Prefix.append(RootMark) + "/" + Rest->string();
      break;
    }
    Out.push_back(std::move(Flag));
  }
  return Out;
}

Strings localFlags(Strings Flags, const fs::path &Root) {
  for (std::string &Flag : Flags)
    for (std::string_view Prefix : PathFlags)
      if (Flag.starts_with(std::string(Prefix).append(RootMark)))
        Flag.replace(Prefix.size(), RootMark.size(), Root.string());
  return Flags;
}

void nameNativeCpu(Settings &S, const std::string &HostCpu) {
  for (auto &[Name, Values] : S)
    for (std::string &Value : Values)
      if (Name == "cpu" ? Value == "native"
                        : Value == "-march=native" || Value == "-mcpu=native")
        Value.replace(Value.find("native"), std::string::npos, HostCpu);
}

Settings overlay(Settings Recorded, const Settings &Given) {
  for (const auto &[Name, Values] : Given)
    Recorded[Name] = Values;
  std::erase_if(Recorded, [](const auto &Setting) {
    return isOff(Setting.second) || Setting.second == Strings{MixedSetting};
  });
  return Recorded;
}

Strings contradictions(const Settings &Given, const Settings &Recorded) {
  Strings Found;
  for (const auto &[Name, Values] : Given)
    if (Strings Old = valuesOf(Recorded, Name); !agrees(Name, Values, Old))
      Found.push_back(spell(Name, Values) + " against " + spell(Name, Old));
  return Found;
}

Strings differences(const Settings &New, const Settings &Old) {
  Settings Either = New;
  Either.insert(Old.begin(), Old.end());
  Strings Found;
  for (const auto &[Name, Values] : Either) {
    Strings Now = valuesOf(New, Name), Before = valuesOf(Old, Name);
    if (!agrees(Name, Now, Before) || !agrees(Name, Before, Now))
      Found.push_back(spell(Name, Now) + " against " + spell(Name, Before));
  }
  return Found;
}

} // namespace matlens::report
