// Ways to add a flag that CLI11 does not have ready.

#pragma once

#include "lowering/support/Options.h"

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/FormatVariadic.h"

#include <CLI/CLI.hpp>
#include <chrono>

namespace matlens {

template <typename T, size_t N>
std::vector<std::string> namesIn(const std::array<Spelling<T>, N> &Names) {
  std::vector<std::string> All;
  All.reserve(N);
  for (const Spelling<T> &S : Names)
    All.emplace_back(S.Name);
  return All;
}

template <typename T, size_t N>
void addChoice(CLI::App &App, const std::string &Flag, auto &Into,
               const std::array<Spelling<T>, N> &Names,
               const std::string &Help) {
  App.add_option_function<std::string>(
         Flag,
         [&](const std::string &Name) {
           T Chosen = *lookUp(Names, Name);
           Into = Chosen;
         },
         Help)
      ->check(CLI::IsMember(namesIn(Names)));
}

/// \p Take says whether it could use the value. The flag may be repeated.
inline void addParsed(CLI::App &App, const std::string &Flag,
                      const std::string &Form, const std::string &Help,
                      const std::string &Expected,
                      const std::function<bool(llvm::StringRef)> &Take) {
  App.add_option_function<std::vector<std::string>>(
         Flag,
         [=](const std::vector<std::string> &Values) {
           for (const std::string &Value : Values)
             if (!Take(Value))
               throw CLI::ValidationError(
                   Flag, llvm::formatv("'{0}' is not {1}", Value, Expected));
         },
         Help)
      ->allow_extra_args(false)
      ->type_name(Form);
}

inline void addSeconds(CLI::App &App, const std::string &Flag,
                       std::chrono::seconds &Into, const std::string &Help) {
  App.add_option_function<unsigned>(
         Flag, [&](unsigned Seconds) { Into = std::chrono::seconds(Seconds); },
         Help + " (default " + std::to_string(Into.count()) + "; 0 for none)")
      ->type_name("SECONDS");
}

} // namespace matlens
