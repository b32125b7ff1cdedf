// Lists the entries of `people` with the rows of their tables, and names their own places.

#include <fmt/format.h>

#include <algorithm>

#include "server/world/file/loading.h"
#include "server/world/keys/people_keys.h"

namespace townsfolk::world {

void name_own_places(Loading& loading, const YamlNode* own) {
  if (own == nullptr || own->is_null()) return;
  const YamlReader& read = loading.read;
  if (!own->is_map()) {
    read.error(own->at, "'own' is a map from names to tags; write it like {work: workshop}");
    return;
  }
  std::vector<OwnPlaces>& known = loading.world.own_places;
  for (const YamlNode& node : own->items) {
    if (std::ranges::count(known, node.key, &OwnPlaces::name) > 0) continue;
    const bool is_keyword =
        node.key == "home" || node.key == "spot" || node.key == "post" || node.key == "waypoint";
    if (known.size() == kOwnPlacesMax) {
      read.error(node.key_at, fmt::format("a world has at most {} names of own places; reuse one",
                                          kOwnPlacesMax));
      return;
    }
    if (is_keyword || loading.destination_ids.contains(node.key)) {
      read.error(node.key_at,
                 fmt::format("`go: {}` already leads elsewhere; give the own place another name",
                             quote(node.key)));
      continue;
    }
    const YamlNode name{.kind = YamlNode::Kind::kScalar, .at = node.key_at, .text = node.key};
    known.push_back({read.name(&name).value_or(node.key)});
  }
}

void list_people(Loading& loading) {
  const std::span<const YamlNode> entries = loading.read.list(loading.root.find("people"));
  for (const YamlNode& node : entries) name_own_places(loading, node.find("own"));
  for (const YamlNode& node : entries) {
    if (!loading.read.is_map_of(&node, "a group of people", kPeopleKeys)) {
      continue;
    }
    if (node.find("from") == nullptr) {
      loading.people.push_back({&node});
      continue;
    }
    if (const YamlNode* share = node.find("in_company")) {
      loading.read.error(share->key_at,
                         "each row of a table is one NPC, so 'in_company' cannot stand beside "
                         "'from'; remove it, or write 'groups'");
    }
    const std::size_t first = loading.people.size();
    add_table_rows(loading, node);
    for (const PeopleEntry& row : std::span(loading.people).subspan(first)) {
      name_own_places(loading, row.cells.find("own"));
    }
  }
}

}  // namespace townsfolk::world
