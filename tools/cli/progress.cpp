#include "tools/cli/progress.h"

#include <fmt/core.h>
#include <unistd.h>

namespace townsfolk::cli {

using namespace std::chrono_literals;

Progress::Progress(std::string label)
    : label_(std::move(label)),
      on_terminal_(isatty(STDERR_FILENO) != 0),
      next_(std::chrono::steady_clock::now() + 1s) {}

Progress::~Progress() {
  if (shown_ && on_terminal_) std::fputs("\r\033[K", stderr);
}

void Progress::show(double fraction) {
  const auto now = std::chrono::steady_clock::now();
  if (now < next_) return;
  next_ = now + (on_terminal_ ? 200ms : 5000ms);
  shown_ = true;
  fmt::print(stderr, "{}{}: {:.0f}%{}", on_terminal_ ? "\r" : "", label_, 100 * fraction,
             on_terminal_ ? "" : "\n");
}

}  // namespace townsfolk::cli
