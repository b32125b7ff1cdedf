#include "tools/cli/output/progress.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "tools/cli/framework/command.h"

namespace townsfolk::cli {

using namespace std::chrono_literals;

Progress::Progress(std::string label)
    : label_(std::move(label)),
      on_terminal_(isatty(STDERR_FILENO) != 0 && app::log_format() == app::LogFormat::kText),
      next_(std::chrono::steady_clock::now() + 1s) {}

Progress::~Progress() {
  if (shown_ && on_terminal_) std::fputs("\r\033[K", stderr);
}

void Progress::show(double fraction) {
  const auto now = std::chrono::steady_clock::now();
  if (now < next_) return;
  next_ = now + (on_terminal_ ? 200ms : 5000ms);
  shown_ = true;
  if (!on_terminal_) {
    print_lines(app::LogLevel::kInfo, fmt::format("{}: {:.0f}%", label_, 100 * fraction));
    return;
  }
  constexpr int kBarWidth = 30;
  const std::string done(static_cast<std::size_t>(std::clamp(fraction, 0.0, 1.0) * kBarWidth), '#');
  const std::string bar =
      fmt::format("\r{}: [{:<{}}] {:.0f}%", label_, done, kBarWidth, 100 * fraction);
  // fmt::print would throw once the terminal has closed.
  std::fputs(bar.c_str(), stderr);
}

}  // namespace townsfolk::cli
