#include "benchmarks/Scratch.h"

#include "llvm/Support/FileSystem.h"

#include <fstream>

using namespace llvm;

namespace matlens::bench {

const char *const ExamplesPath = EXAMPLES;

Scratch::Scratch() {
  SmallString<128> Created;
  if (auto Problem = sys::fs::createUniqueDirectory("matlens", Created))
    reportFatalUsageError(errorCodeToError(Problem));
  Path = Created.str();
}

Scratch::~Scratch() { std::ignore = sys::fs::remove_directories(Path); }

std::string Scratch::write(const std::string &Name,
                           const std::string &Text) const {
  std::string File = Path + "/" + Name;
  std::ofstream(File) << Text;
  return File;
}

} // namespace matlens::bench
