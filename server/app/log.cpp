#include "server/app/log.h"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <array>
#include <nlohmann/json.hpp>

namespace townsfolk::app {
namespace {

constexpr const char* kTextPattern = "%Y-%m-%dT%H:%M:%S.%e%z %l %v";
constexpr const char* kJsonPattern =
    R"({"time":"%Y-%m-%dT%H:%M:%S.%e%z","level":"%l","message":%v})";

LogFormat format_in_use = LogFormat::kText;

spdlog::logger& logger() {
  static spdlog::logger made = [] {
    spdlog::logger fresh("townsfolk", std::make_shared<spdlog::sinks::stderr_sink_mt>());
    fresh.set_pattern(kTextPattern);
    return fresh;
  }();
  return made;
}

// A name from a world file must not start a line of its own, or send control codes to a terminal.
std::string on_one_line(std::string_view text) {
  using Json = nlohmann::json;
  if (format_in_use == LogFormat::kJson) {
    return Json(text).dump(-1, ' ', false, Json::error_handler_t::replace);
  }
  std::string line(text);
  for (char& letter : line) {
    if (static_cast<unsigned char>(letter) < ' ') letter = ' ';
  }
  return line;
}

}  // namespace

void set_log_format(LogFormat format) {
  format_in_use = format;
  logger().set_pattern(format == LogFormat::kJson ? kJsonPattern : kTextPattern);
}

LogFormat log_format() { return format_in_use; }

void log_at(LogLevel level, std::string_view text) {
  constexpr std::array kLevels = {spdlog::level::info, spdlog::level::warn, spdlog::level::err};
  logger().log(kLevels[static_cast<std::size_t>(level)], spdlog::string_view_t(on_one_line(text)));
}

void log_info(std::string_view text) { log_at(LogLevel::kInfo, text); }
void log_warning(std::string_view text) { log_at(LogLevel::kWarning, text); }

}  // namespace townsfolk::app
