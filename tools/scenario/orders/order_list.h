#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "server/world/rules/world.h"
#include "server/world/yaml/yaml_reader.h"
#include "townsfolk/v1/request.pb.h"

// Reads lists of `{day, at, order}`.
namespace townsfolk::scenario {

struct TimedOrder {
  std::string file;
  world::Position written_at;
  std::optional<std::int64_t> day;
  std::optional<schedule::TimeOfDay> time;
  // It holds an order or a `set_clock`.
  v1::Request request;
};

// The result leaves out the entries for which a mistake was reported.
std::vector<TimedOrder> read_orders(const world::YamlNode* list, const world::YamlReader& read,
                                    const world::World& world);

std::vector<TimedOrder> read_orders_file(const std::filesystem::path& file,
                                         const world::World& world, world::Diagnostics& found);

}  // namespace townsfolk::scenario
