#include "server/nav/level/formats/ldtk/layer_rules.h"

#include "server/nav/level/formats/flat/names.h"
#include "server/nav/level/formats/text.h"

namespace townsfolk::nav::ldtk {
namespace {

constexpr std::string_view kUsualGroundNames =
    "floor floors ground walkable path paths road roads street grass bridge door doors";

struct Value {
  std::string layer;
  std::int64_t number = 0;
  std::string name;
  std::string group;

  bool is_named(std::string_view words) const {
    return flat::is_one_of(name, words) || flat::is_one_of(group, words);
  }
  bool is_usual_wall() const {
    return std::ranges::any_of(flat::kUsualBlockingNames,
                               [&](auto words) { return is_named(words); });
  }
  // The names that `costs` may use for it. The first has priority.
  std::array<std::string, 6> cost_names() const {
    return {name.empty() ? "" : layer + "/" + name,
            fmt::format("{}/{}", layer, number),
            name,
            std::to_string(number),
            group,
            layer};
  }
};

void list_values(const Json& layer, std::vector<Value>& values) {
  if (member(layer, "__type") != "IntGrid") return;
  std::map<std::string, std::string> groups;
  for (const Json& group : list_in(layer, "intGridValuesGroups")) {
    groups[text_of(member(group, "uid"))] = text_of(member(group, "identifier"));
  }
  const std::string name = text_of(member(layer, "identifier"));
  for (const Json& value : list_in(layer, "intGridValues")) {
    const auto number = to_number<std::int64_t>(text_of(member(value, "value")));
    if (number.value_or(0) == 0) continue;
    values.push_back({name, *number, text_of(member(value, "identifier")),
                      groups[text_of(member(value, "groupUid"))]});
  }
}

// Returns whether any layer matches. An auto-layer named "Walls" is only the picture of IntGrid
// values, so it does not match.
bool mark_walls(const Json& definitions, const std::string& blocking, LayerRules& rules) {
  const auto mark = [&](auto&& matches) {
    bool any = false;
    for (const Json& layer : list_in(definitions, "layers")) {
      const std::string name = text_of(member(layer, "identifier"));
      if (matches(name, layer)) rules.by_name[name].is_walls = any = true;
    }
    return any;
  };
  if (!blocking.empty()) {
    return mark([&](auto& name, auto&) { return flat::folded(name) == flat::folded(blocking); });
  }
  return mark([](auto& name, auto&) {
           return flat::is_one_of(name, flat::kUsualBlockingNames[0]);
         }) ||
         mark([](auto& name, const Json& layer) {
           return flat::is_one_of(name, flat::kUsualBlockingNames[1]) &&
                  member(layer, "__type") != "AutoLayer";
         });
}

}  // namespace

absl::StatusOr<LayerRules> read_layer_rules(const Json& definitions, const std::string& blocking,
                                            Areas& areas, std::vector<std::string>& warnings) {
  LayerRules rules;
  std::vector<std::string> names;
  std::vector<Value> values;
  const bool has_walls = mark_walls(definitions, blocking, rules);
  for (const Json& layer : list_in(definitions, "layers")) {
    const std::string& name = names.emplace_back(text_of(member(layer, "identifier")));
    LayerRule& rule = rules.by_name[name];
    rule.area = areas.find(name);
    if (!rule.area && rule.is_walls) rule.area = kBlockedArea;
    list_values(layer, values);
  }
  if (!has_walls && !blocking.empty()) {
    return bad_level("there is no layer '{}'. Its layers are: {}", blocking, flat::listed(names));
  }
  rules.empty_area = areas.find("0").value_or(kPlainArea);

  // A cost that blocks one value says nothing about the others.
  bool is_stated = false;
  std::vector<const Value*> unknown;
  for (const Value& value : values) {
    LayerRule& rule = rules.by_name[value.layer];
    std::optional<AreaId>& area = rule.values[value.number];
    area = flat::first_area_of(value.cost_names(), areas);
    const bool is_ground = blocking.empty() && value.is_named(kUsualGroundNames);
    const bool is_wall = rule.is_walls || (blocking.empty() && value.is_usual_wall());
    is_stated |= is_wall;
    if (area || is_ground) continue;
    if (is_wall) {
      area = kBlockedArea;
    } else {
      unknown.push_back(&value);
    }
  }
  // With a layer for the walls, or with painted floors, other values are expected to be open.
  if (has_walls || rules.empty_area == kBlockedArea || unknown.empty()) return rules;

  std::vector<std::string> guessed;
  for (const Value* value : unknown) {
    if (!is_stated) rules.by_name[value->layer].values[value->number] = kBlockedArea;
    guessed.push_back(value->cost_names()[value->name.empty() ? 1 : 0]);
  }
  warnings.push_back(
      fmt::format("{}: {}. Set `layer`, or give them `costs`",
                  is_stated ? "no name says whether these IntGrid values block, so they do not"
                            : "no name says what blocks, so these IntGrid values do",
                  flat::listed(guessed)));
  return rules;
}

}  // namespace townsfolk::nav::ldtk
