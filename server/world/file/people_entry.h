#pragma once

#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "server/world/yaml/yaml.h"

namespace townsfolk::world {

// One entry of `people`, or one row of the table that an entry names with `from`.
struct PeopleEntry {
  // Gives the row's value for that key, or else the entry's, or null.
  const YamlNode* find(std::string_view key) const {
    const YamlNode* cell = cells.find(key);
    return cell != nullptr ? cell : written->find(key);
  }

  // For `start` and `own`: the row's values, and those of the entry that the row does not replace.
  std::vector<const YamlNode*> values_of(std::string_view key) const {
    std::vector<const YamlNode*> values;
    const YamlNode* own = cells.find(key);
    for (const YamlNode* map : {own, written->find(key)}) {
      if (map == nullptr || !map->is_map()) continue;
      for (const YamlNode& value : map->items) {
        if (map == own || own == nullptr || !own->find(value.key)) values.push_back(&value);
      }
    }
    return values;
  }

  bool is_row() const { return cells.is_map(); }
  Position at() const { return is_row() ? cells.at : written->at; }

  // The entry's map in the world file.
  const YamlNode* written = nullptr;
  // A row's cells, as the same map would hold them.
  YamlNode cells;
  // Only for the members of a group: the least and the most that each group has.
  std::optional<std::pair<std::uint32_t, std::uint32_t>> members_each;
};

}  // namespace townsfolk::world
