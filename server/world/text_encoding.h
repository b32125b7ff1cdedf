#pragma once

#include <string>
#include <string_view>

namespace townsfolk::world {

bool is_utf8(std::string_view text);

// What editors save, as UTF-8 with no byte-order mark and with LF line ends. UTF-16 is converted.
std::string to_plain_utf8(std::string bytes);

}  // namespace townsfolk::world
