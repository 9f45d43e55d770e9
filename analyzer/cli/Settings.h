// The flags that change what is emitted, and so what is counted.

#pragma once

#include "analyzer/driver/Request.h"

namespace CLI {
class App;
} // namespace CLI

namespace matlens {

void addSettings(CLI::App &App, Request &Asked);

} // namespace matlens
