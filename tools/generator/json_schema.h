#pragma once

#include <nlohmann/json.hpp>
#include <string_view>

#include "server/world/yaml/keys.h"

namespace townsfolk::generator {

// A JSON Schema, in draft 7, for a YAML file whose top level has these keys.
nlohmann::ordered_json json_schema(std::string_view title, world::Keys keys);

}  // namespace townsfolk::generator
