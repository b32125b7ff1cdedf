#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <glm/trigonometric.hpp>

#include "base/text.h"
#include "server/world/file/loading.h"
#include "server/world/keys/place_keys.h"
#include "server/world/trees/yaml_values.h"

namespace townsfolk::world {
namespace {

constexpr double kRadiusMaxM = 2000;
constexpr double kReachMaxM = 500;
constexpr std::int64_t kSlotsMax = 1000;
constexpr std::int64_t kSlotRingsMax = 10;
constexpr std::size_t kTagsMax = 64;
constexpr std::size_t kRoutePointsMax = 10'000;

void add_tag(PlaceKind& kind, std::string tag) {
  if (!tag.empty() && std::ranges::find(kind.tags, tag) == kind.tags.end()) {
    kind.tags.push_back(std::move(tag));
  }
}

void read_tags(const YamlReader& read, const YamlNode* node, PlaceKind& kind) {
  const std::span<const YamlNode> tags = YamlReader::one_or_more(node);
  if (tags.size() > kTagsMax) {
    read.error(node->at, fmt::format("a place has at most {} tags; remove some", kTagsMax));
    return;
  }
  for (const YamlNode& tag : tags) add_tag(kind, read.name(&tag).value_or(""));
}

void read_slots(const YamlReader& read, const YamlNode* node, PlaceKind& kind) {
  if (!read.is_map_of(node, "'slots'", kSlotKeys)) return;
  kind.slot_rings = read.integer(node->find("rows"), 1, kSlotRingsMax).value_or(1);
  kind.slots =
      kind.slot_rings * read.integer(read.required(*node, "ring", "12"), 1, kSlotsMax).value_or(1);
  kind.slot_ring_radius_m =
      static_cast<float>(read.number(node->find("radius"), 0.5, kReachMaxM).value_or(4));
}

void read_event(const Loading& loading, const YamlNode& place, PlaceKind& kind) {
  const YamlReader& read = loading.read;
  const YamlNode* node = place.find("event");
  if (!read.is_map_of(node, "an event", kEventKeys)) return;
  if (kind.slots == 0 && place.find("slots") == nullptr) {
    read.error(node->key_at,
               "an event needs somewhere for spectators to stand; add `slots: {ring: 12, radius: "
               "4}` to the place");
  }
  EventRule& event = kind.event.emplace();
  event.when = loading.template_named(read.required(*node, "when", "dance")).value_or(0);
  const YamlNode* invite = node->find("invite");
  if (const auto tree = invite ? loading.template_named(invite) : loading.templates.find("watch")) {
    event.invite = loading.templates.bind(*tree, node->find("with"));
  }
  event.reach_m =
      static_cast<float>(read.number(node->find("reach"), 0, kReachMaxM).value_or(event.reach_m));
  event.willingness =
      static_cast<float>(read.number(node->find("willingness"), 0, 1).value_or(event.willingness));
}

void read_route(const Loading& loading, const YamlNode* node, PlaceEntry& entry) {
  if (node == nullptr) return;
  if (!node->is_list() || node->items.size() < 2 || node->items.size() > kRoutePointsMax) {
    loading.read.error(node->at, fmt::format("a route is a list of 2 to {} points; write it like "
                                             "[[10, 10], [50, 10]]",
                                             kRoutePointsMax));
    return;
  }
  entry.route.clear();
  for (const YamlNode& item : node->items) {
    if (const auto point = loading.point(&item)) entry.route.push_back(*point);
  }
}

bool says_where(const YamlNode& place) {
  return place.find("at") || place.find("route") || place.find("count");
}

// Sets only the keys that the node has, on top of what a kind or a level's object gave.
void read_kind_keys(const Loading& loading, const YamlNode& node, PlaceEntry& entry) {
  const YamlReader& read = loading.read;
  PlaceKind& kind = entry.kind;
  read_tags(read, node.find("tags"), kind);
  kind.radius_m =
      static_cast<float>(read.number(node.find("radius"), 0, kRadiusMaxM).value_or(kind.radius_m));
  kind.capacity = read.integer(node.find("capacity"), 1, kNpcsMax).value_or(kind.capacity);
  kind.indoors = read.flag(node.find("indoors")).value_or(kind.indoors);
  read_slots(read, node.find("slots"), kind);
  read_event(loading, node, kind);
  read_place_uses(loading, node, entry);
  if (const auto degrees = read.number(node.find("facing"), -360, 360)) {
    entry.facing_rad = static_cast<float>(glm::radians(*degrees));
  }
  entry.by_wall = read.flag(node.find("by_wall")).value_or(entry.by_wall);
}

std::span<const YamlNode> kinds_of_place(const Loading& loading) {
  return ValueReader(loading.read).entries(loading.root.find("kinds"), "the keys of a place");
}

// Gives false if the world has no such kind. Editors write a class in any letter case.
bool apply_kind(const Loading& loading, const std::string& name, PlaceEntry& entry) {
  const std::span<const YamlNode> kinds = kinds_of_place(loading);
  auto kind = std::ranges::find(kinds, name, &YamlNode::key);
  if (kind == kinds.end() && entry.from_level) {
    kind = std::ranges::find_if(
        kinds, [&](const YamlNode& each) { return absl::EqualsIgnoreCase(each.key, name); });
  }
  if (kind != kinds.end() && kind->is_map()) read_kind_keys(loading, *kind, entry);
  return kind != kinds.end();
}

void read_place(const Loading& loading, const YamlNode& node, PlaceEntry& entry) {
  const YamlReader& read = loading.read;
  entry.kind.written_at = node.at;
  const std::optional<std::string> is = read.name(node.find("is"));
  if (is && !apply_kind(loading, *is, entry)) {
    std::vector<std::string_view> known;
    for (const YamlNode& kind : kinds_of_place(loading)) known.emplace_back(kind.key);
    read.error(node.find("is")->at,
               fmt::format("there is no kind {}; {}", quote(*is), suggest(*is, known)));
  }
  read_kind_keys(loading, node, entry);
  if (is && entry.kind.tags.empty()) add_tag(entry.kind, *is);
  read_route(loading, node.find("route"), entry);
  if (node.find("at") != nullptr) entry.at = loading.point(node.find("at"));
  entry.count = read.integer(node.find("count"), 1, kPlacesMax);
  if (node.find("count") && (node.find("at") || node.find("route"))) {
    read.error(node.find("count")->key_at,
               "places with a 'count' are scattered; remove it, or else 'at' and 'route'");
  }
  if (entry.by_wall && node.find("by_wall") != nullptr && node.find("count") == nullptr) {
    read.error(node.find("by_wall")->key_at,
               "'by_wall' moves scattered places; remove it, or give the place a 'count'");
  }
  if (!is && node.find("name") == nullptr && YamlReader::one_or_more(node.find("tags")).empty()) {
    read.error(node.at, "no schedule can send anyone to this place; give it a 'name' or 'tags'");
  }
}

// Returns false if the value does not suit the key.
bool apply_property(const std::string& key, const std::string& value, PlaceKind& kind) {
  if (key == "capacity") {
    double number = 0;
    const bool is_count = absl::SimpleAtod(value, &number) && number >= 0 && number <= kNpcsMax &&
                          number == std::floor(number);
    // Editors give a number field the value 0 until it is set.
    if (is_count && number > 0) kind.capacity = static_cast<std::uint32_t>(number);
    return is_count;
  }
  if (key == "indoors") return absl::SimpleAtob(value, &kind.indoors);
  if (key == "tags" && base::is_utf8(value)) {
    for (const absl::string_view tag : absl::StrSplit(value, ',')) {
      add_tag(kind, std::string(absl::StripAsciiWhitespace(tag)));
    }
  }
  return true;
}

void add_level_objects(Loading& loading) {
  std::set<std::string> warned;
  for (const nav::LevelObject& object : loading.level_objects) {
    const Position at = loading.root.find("map")->at;
    PlaceEntry entry{.name = object.name, .from_level = true, .is_solid = object.is_solid};
    entry.kind.written_at = at;
    entry.kind.radius_m = object.radius_m;
    add_tag(entry.kind, object.class_name);
    apply_kind(loading, object.class_name, entry);
    if (object.facing_rad) entry.facing_rad = object.facing_rad;
    for (const auto& [key, value] : object.properties) {
      const std::string lower = absl::AsciiStrToLower(key);
      if (value.empty() || apply_property(lower, value, entry.kind) || !warned.insert(lower).second)
        continue;
      loading.read.warning(
          at, fmt::format("the level's object {} has a value for {} that is ignored; give {}",
                          object.id, quote(lower),
                          lower == "indoors" ? "true or false" : "a whole number"));
    }
    if (object.shape == nav::LevelObject::Shape::kPolyline) {
      for (const glm::vec2 point : object.points) entry.route.push_back({at, point});
    } else {
      entry.at = {at, object.centre, object.height_m};
    }
    if (!base::is_utf8(object.name) || !base::is_utf8(object.class_name)) {
      loading.read.error(at, fmt::format("the name of the level's object {} is not UTF-8; save the "
                                         "level as UTF-8",
                                         object.id));
    } else if (!entry.name.empty() || !entry.kind.tags.empty()) {
      loading.place_entries.push_back(std::move(entry));
    }
  }
}

}  // namespace

void read_places(Loading& loading) {
  const YamlReader& read = loading.read;
  for (const YamlNode& kind : kinds_of_place(loading)) {
    PlaceEntry unused;
    if (read.is_map_of(&kind, "a kind of place", kKindKeys)) read_kind_keys(loading, kind, unused);
  }
  add_level_objects(loading);
  std::multimap<std::string, std::size_t> objects;
  for (std::size_t i = 0; i < loading.place_entries.size(); ++i) {
    if (!loading.place_entries[i].name.empty()) objects.emplace(loading.place_entries[i].name, i);
  }

  std::map<std::string, Position> lines;
  for (const YamlNode& node : read.list(loading.root.find("places"))) {
    if (!read.is_map_of(&node, "a place", kPlaceKeys)) {
      continue;
    }
    const std::string name = read.name(node.find("name")).value_or("");
    if (const auto [first, fresh] = lines.emplace(name, node.at); !fresh && !name.empty()) {
      read.error(node.find("name")->at,
                 fmt::format("the place on {} is also named {}; rename one, or share a tag",
                             read.line_of(first->second, node.at), quote(name)));
    }
    const auto [begin, end] = objects.equal_range(name);
    for (auto object = begin; object != end; ++object) {
      read_place(loading, node, loading.place_entries[object->second]);
    }
    if (begin != end) continue;
    if (!says_where(node) && (loading.world.mesh || name.empty())) {
      read.error(node.at, "this place is nowhere; give it `at: [x, z]`, a 'route' or a 'count'");
    }
    read_place(loading, node, loading.place_entries.emplace_back(PlaceEntry{.name = name}));
  }
  for (PlaceEntry& entry : loading.place_entries) complete_place_uses(loading, entry);
}

void name_destinations(Loading& loading) {
  const auto destination_of = [&](const std::string& name) {
    std::vector<Destination>& destinations = loading.world.destinations;
    const auto [found, fresh] = loading.destination_ids.emplace(name, destinations.size());
    if (fresh) destinations.push_back({name});
    return found->second;
  };
  for (PlaceEntry& entry : loading.place_entries) {
    if (!entry.name.empty()) entry.kind.destinations.push_back(destination_of(entry.name));
    if (entry.count || entry.name.empty()) loading.numbered_labels.insert(entry.label());
  }
  const std::size_t name_count = loading.world.destinations.size();
  for (PlaceEntry& entry : loading.place_entries) {
    for (const std::string& tag : entry.kind.tags) {
      if (tag == entry.name) continue;
      const DestinationId destination = destination_of(tag);
      if (destination >= name_count) {
        entry.kind.destinations.push_back(destination);
      } else {
        loading.read.warning(entry.kind.written_at,
                             fmt::format("the tag {} is also another place's name, and rows will "
                                         "go only there; rename the place or the tag",
                                         quote(tag)));
      }
    }
  }
}

}  // namespace townsfolk::world
