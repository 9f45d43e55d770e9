// The man page, written from the parser's own options so that it cannot drift.

#pragma once

#include <string>

namespace CLI {
class App;
} // namespace CLI

namespace matlens {

std::string manualPage(const CLI::App &Program);

} // namespace matlens
