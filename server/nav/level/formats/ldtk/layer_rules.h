#pragma once

#include <map>

#include "server/nav/level/formats/ldtk/project.h"

namespace townsfolk::nav::ldtk {

// What one of the project's layers does to the ground, in every level.
struct LayerRule {
  // Whether its name makes it the map's walls. Its entities are then not places.
  bool is_walls = false;
  // The area of a tile or an entity in it.
  std::optional<AreaId> area;
  // The area of each IntGrid value that the layer defines. One with none leaves the ground alone.
  std::map<std::int64_t, std::optional<AreaId>> values;

  std::optional<AreaId> area_of(std::int64_t value) const {
    if (value == 0) return std::nullopt;
    const auto defined = values.find(value);
    return defined == values.end() ? area : defined->second;
  }
};

struct LayerRules {
  std::map<std::string, LayerRule> by_name;
  // The area of the cells that are empty in every IntGrid layer.
  AreaId empty_area = kPlainArea;
};

// `blocking` is the name of the layer that blocks, or empty for the usual names.
absl::StatusOr<LayerRules> read_layer_rules(const Json& definitions, const std::string& blocking,
                                            Areas& areas, std::vector<std::string>& warnings);

}  // namespace townsfolk::nav::ldtk
