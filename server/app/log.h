#pragma once

#include <cstdint>
#include <string_view>

// The log. Each entry is one line on standard error, with the time. Any thread may write to it.
namespace townsfolk::app {

enum class LogFormat : std::uint8_t { kText, kJson };
enum class LogLevel : std::uint8_t { kInfo, kWarning, kError };

// Call it before a second thread logs.
void set_log_format(LogFormat format);
LogFormat log_format();

void log_at(LogLevel level, std::string_view text);
void log_info(std::string_view text);
void log_warning(std::string_view text);

}  // namespace townsfolk::app
