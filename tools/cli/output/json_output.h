#pragma once

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "server/world/yaml/diagnostics.h"

namespace townsfolk::cli {

using Json = nlohmann::ordered_json;

// Prints one line on standard output. A path need not be UTF-8, so invalid bytes become U+FFFD.
inline void print_json(const Json& result) {
  fmt::print("{}\n", result.dump(-1, ' ', false, Json::error_handler_t::replace));
}

inline Json diagnostics_json(std::span<const world::Diagnostic> list) {
  Json items = Json::array();
  for (const auto& [file, at, message] : list) {
    items.push_back(
        {{"file", file}, {"line", at.line}, {"column", at.column}, {"message", message}});
  }
  return items;
}

inline Json diagnostics_json(const world::Diagnostics& found) {
  return {{"ok", found.ok()},
          {"errors", diagnostics_json(found.errors())},
          {"warnings", diagnostics_json(found.warnings())}};
}

}  // namespace townsfolk::cli
