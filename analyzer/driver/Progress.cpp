#include "analyzer/driver/Progress.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Process.h"

using namespace llvm;

namespace matlens {

Progress::Progress(size_t Steps)
    : Steps(Steps), Shown(Steps > 1 && sys::Process::StandardErrIsDisplayed() &&
                          sys::Process::GetEnv("TERM") != "dumb") {
  draw();
}

Progress::~Progress() { erase(); }

void Progress::step(std::string_view Messages, size_t Files) {
  Done += Files;
  erase();
  errs() << Messages;
  draw();
}

void Progress::draw() const {
  constexpr size_t Width = 30;
  if (Shown)
    errs() << formatv("[{0,-30}] {1} of {2} files",
                      std::string(Width * Done / Steps, '='), Done, Steps)
                  .str();
}

void Progress::erase() const {
  if (Shown)
    errs() << "\r\x1b[K";
}

} // namespace matlens
