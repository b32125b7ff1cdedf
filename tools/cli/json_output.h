#pragma once

#include <fmt/core.h>

#include <nlohmann/json.hpp>

namespace townsfolk::cli {

using Json = nlohmann::ordered_json;

// One line on standard output. A path need not be UTF-8, so bytes that are not become U+FFFD.
inline void print_json(const Json& result) {
  fmt::print("{}\n", result.dump(-1, ' ', false, Json::error_handler_t::replace));
}

}  // namespace townsfolk::cli
