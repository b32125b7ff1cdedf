#pragma once

#include <optional>
#include <string>

#include "server/world/rules/world.h"
#include "server/world/yaml/yaml_reader.h"
#include "townsfolk/v1/request.pb.h"

// Converts between messages and Protobuf's JSON form. A new order needs no change here.
namespace townsfolk::scenario {

// Reads a v1::Order, or a `set_clock`, that was parsed from JSON or YAML. With a world, the name of
// one of its NPCs may stand for an id. Reports any mistake, and then gives nothing.
std::optional<v1::Request> read_order(const world::YamlNode& node, const world::YamlReader& read,
                                      const world::World* world = nullptr);

// The fields have their snake_case names, and are present even if they are zero.
std::string answer_json(const v1::Answer& answer);

}  // namespace townsfolk::scenario
