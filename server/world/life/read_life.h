#pragma once

#include <span>

#include "server/world/file/loading.h"
#include "server/world/rules/life_rules.h"

namespace townsfolk::world {

// Reads `habitats` and `species`. Call it after the people are read, and before the templates are
// finished.
void read_life(Loading& loading);

// The steps of read_life(), in order. The last two need rules with no errors.
void read_habitats(Loading& loading, LifeRules& rules);
void read_links(Loading& loading, LifeRules& rules);
void read_species(Loading& loading, LifeRules& rules);
void review_species(const LifeRules& rules, const YamlReader& read);
void plan_trips(LifeRules& rules);

// Returns the value's index in `words`. `what` is text such as "kind of site".
std::optional<std::size_t> read_one_of(const YamlReader& read, const YamlNode* node,
                                       std::string_view what,
                                       std::span<const std::string_view> words);
std::optional<HabitatId> read_habitat_name(const YamlReader& read, const YamlNode* node,
                                           const LifeRules& rules);
// Reads an entry's `name`, which must differ from the names in `before`.
template <typename Named>
std::string read_own_name(const YamlReader& read, const YamlNode& entry,
                          const std::vector<Named>& before, std::string_view example) {
  const YamlNode* node = read.required(entry, "name", example);
  std::string name = read.name(node).value_or("");
  if (const auto twin = index_named(before, name); twin && !name.empty()) {
    read.error(node->at, quote(name) + " is also named on line " +
                             std::to_string(before[*twin].written_at.line) + "; rename one");
  }
  return name;
}

// Leaves `value` unchanged if the node is absent or wrong.
template <typename Number>
void read_into(Number& value, const YamlReader& read, const YamlNode* node, double least,
               double most) {
  if (const auto number = read.number(node, least, most)) value = static_cast<Number>(*number);
}

}  // namespace townsfolk::world
