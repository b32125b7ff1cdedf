#pragma once

#include <string_view>

// One line each on standard error, with the time. Any thread may call them.
namespace townsfolk::app {

void log_info(std::string_view text);
void log_warning(std::string_view text);

}  // namespace townsfolk::app
