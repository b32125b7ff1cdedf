#include "server/app/log.h"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

namespace townsfolk::app {
namespace {

spdlog::logger& logger() {
  static spdlog::logger made = [] {
    spdlog::logger fresh("townsfolk", std::make_shared<spdlog::sinks::stderr_sink_mt>());
    fresh.set_pattern("%Y-%m-%dT%H:%M:%S.%e%z %l %v");
    return fresh;
  }();
  return made;
}

void log_line(spdlog::level::level_enum level, std::string_view text) {
  // A name from a world file must not start a line of its own, or steer a terminal.
  std::string line(text);
  for (char& letter : line) {
    if (static_cast<unsigned char>(letter) < ' ') letter = ' ';
  }
  logger().log(level, spdlog::string_view_t(line));
}

}  // namespace

void log_info(std::string_view text) { log_line(spdlog::level::info, text); }
void log_warning(std::string_view text) { log_line(spdlog::level::warn, text); }

}  // namespace townsfolk::app
