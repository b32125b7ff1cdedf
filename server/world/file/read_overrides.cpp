#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "server/world/file/loading.h"
#include "server/world/keys/people_keys.h"

namespace townsfolk::world {
namespace {

// Gives a flag for each role.
std::vector<bool> read_taken_roles(const Loading& loading, const YamlNode& node) {
  const YamlReader& read = loading.read;
  const YamlNode* only = node.find("only");
  if (only != nullptr && node.find("except") != nullptr) {
    read.error(only->key_at, "an override has 'only' or 'except'; keep one of them");
  }
  std::vector<bool> taken = loading.roles_named(only != nullptr ? only : node.find("except"));
  if (only == nullptr) taken.flip();
  return taken;
}

// Those who lack the place carry on, which the designer may not expect.
void review_own_place(const Loading& loading, const Override& rule) {
  const World& world = loading.world;
  if (!is_own(rule.row.go)) return;
  const auto lacking = std::ranges::find_if(world.people, [&](const Group& entry) {
    return rule.roles[entry.role] && entry.find_own(rule.row.go) == nullptr;
  });
  if (lacking == world.people.end()) return;
  loading.read.warning(
      rule.row.written_at,
      fmt::format("the people on {} have no {}, so this override will not take them; give them "
                  "one, or list {} under 'except'",
                  loading.read.line_of(lacking->written_at, rule.row.written_at),
                  quote(world.name_of_destination(rule.row.go)),
                  quote(world.roles[lacking->role])));
}

Override read_override(const Loading& loading, const YamlNode& node) {
  const YamlReader& read = loading.read;
  Override rule{.name = read.name(read.required(node, "name", "curfew")).value_or(""),
                .roles = read_taken_roles(loading, node),
                .row = {.written_at = node.at}};
  rule.when =
      loading.condition(read.required(node, "when", "rain"), behaviour::ConditionUse::kWatched);
  rule.row.go = loading.row_destination(read.required(node, "go", "home")).value_or(0);
  read_row_activity(loading, node, rule.row);
  rule.spread_s = read.duration_s(node.find("spread"), 0, schedule::kSecondsPerDay).value_or(0);
  rule.forces = read.flag(node.find("force")).value_or(false);
  return rule;
}

}  // namespace

void read_overrides(Loading& loading) {
  const YamlReader& read = loading.read;
  std::vector<Override>& overrides = loading.world.overrides;
  for (const YamlNode& node : read.list(loading.root.find("overrides"))) {
    if (!read.is_map_of(&node, "an override", kOverrideKeys)) {
      continue;
    }
    if (overrides.size() == kOverridesMax) {
      read.error(node.at, fmt::format("a world has at most {} overrides; join some with 'or'",
                                      kOverridesMax));
      return;
    }
    Override rule = read_override(loading, node);
    const auto same = std::ranges::find(overrides, rule.name, &Override::name);
    if (same != overrides.end() && !rule.name.empty()) {
      read.error(node.at,
                 fmt::format("the override on {} is also named {}; rename one",
                             read.line_of(same->row.written_at, node.at), quote(rule.name)));
    }
    if (loading.ok()) review_own_place(loading, rule);
    overrides.push_back(std::move(rule));
  }
}

}  // namespace townsfolk::world
