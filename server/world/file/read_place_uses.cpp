// Reads how a place is used: its seats, its hours, its queue and its service.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "server/world/file/loading.h"
#include "server/world/keys/place_keys.h"
#include "server/world/trees/yaml_hooks.h"

namespace townsfolk::world {
namespace {

void read_seats(const YamlReader& read, const YamlNode* node, PlaceKind& kind) {
  constexpr double kOffsetMaxM = 100;
  if (node == nullptr) return;
  kind.seats.clear();
  if (read.list(node).size() > kSeatsPerPlaceMax) {
    return read.error(node->key_at, fmt::format("a place has at most {} seats; make it several",
                                                kSeatsPerPlaceMax));
  }
  for (const YamlNode& item : read.list(node)) {
    if (!read.is_map_of(&item, "a seat", kSeatKeys)) continue;
    const YamlNode* at = read.required(item, "at", "[0, 0.4]");
    if (at == nullptr) continue;
    if (!at->is_list() || at->items.size() != 2) {
      read.error(at->at, "a seat is at [forward, right] from its place, in metres");
      continue;
    }
    const double angle = glm::radians(read.number(item.find("facing"), -360, 360).value_or(0));
    const SeatRule seat{{read.number(&at->items[0], -kOffsetMaxM, kOffsetMaxM).value_or(0),
                         read.number(&at->items[1], -kOffsetMaxM, kOffsetMaxM).value_or(0)},
                        {std::cos(angle), std::sin(angle)}};
    if (std::ranges::count(kind.seats, seat.at, &SeatRule::at) > 0) {
      read.error(at->at, "an earlier seat is on the same spot; move one");
    }
    kind.seats.push_back(seat);
  }
}

void read_hours(const Loading& loading, const YamlNode& node, PlaceKind& kind) {
  for (const auto& [key, field] :
       {std::pair("open", &OpeningHours::open_s), std::pair("close", &OpeningHours::close_s)}) {
    const std::optional<schedule::TimeOfDay> time = loading.time_of_day(node.find(key));
    if (!time) continue;
    if (!kind.hours) kind.hours.emplace();
    (*kind.hours).*field =
        schedule::weekly_time(*time, schedule::kEveryDay, loading.world.clock.sun).time_s;
  }
}

void read_queue(const YamlReader& read, const YamlNode* node, PlaceKind& kind) {
  if (node == nullptr || (!node->is_null() && !read.is_map_of(node, "a queue", kQueueKeys))) return;
  QueueRule& queue = kind.queue ? *kind.queue : kind.queue.emplace();
  queue.spacing_m =
      static_cast<float>(read.number(node->find("spacing"), 0.5, 5).value_or(queue.spacing_m));
  queue.most = read.integer(node->find("most"), 1, kQueueMax).value_or(queue.most);
  if (const auto seconds = read.duration_s(node->find("patience"), 0, schedule::kSecondsPerDay)) {
    queue.patience_ticks = std::llround(*seconds * proto::kTicksPerSecond);
  }
}

void read_service(const Loading& loading, const YamlNode* node, PlaceKind& kind) {
  const YamlReader& read = loading.read;
  if (!read.is_map_of(node, "a service", kServiceKeys)) return;
  ServiceRule& service = kind.service.emplace();
  service.by = loading.template_named(read.required(*node, "by", "keep_stall")).value_or(0);
  service.at_seats = read_choice(node->find("at"), kServicePlaces, read) == 1U;
  const YamlNode* name = read.required(*node, "scene", "haggle");
  if (!read.name(name)) return;
  const std::vector<SceneRule>& scenes = loading.world.scenes;
  const auto scene = std::ranges::find(scenes, name->text, &SceneRule::name);
  if (scene == scenes.end())
    return read.error(name->at, describe_unknown_scene(scenes, name->text));
  service.scene = scene - scenes.begin();
  for (const SceneRule::Part& part : scene->parts) {
    if (part.name == "keeper" || part.name == "customer") continue;
    read.error(name->at, fmt::format("nobody plays the part {} of the scene {}, because a service "
                                     "has only 'keeper' and 'customer'; rename or remove it",
                                     quote(part.name), quote(scene->name)));
  }
}

}  // namespace

void read_place_uses(const Loading& loading, const YamlNode& node, PlaceEntry& entry) {
  read_seats(loading.read, node.find("seats"), entry.kind);
  read_hours(loading, node, entry.kind);
  read_queue(loading.read, node.find("queue"), entry.kind);
  read_service(loading, node.find("service"), entry.kind);
  if (loading.read.name(node.find("inside"))) entry.inside = node.find("inside");
}

void complete_place_uses(const Loading& loading, PlaceEntry& entry) {
  PlaceKind& kind = entry.kind;
  const auto refuse = [&](std::string_view problem) {
    loading.read.error(kind.written_at, fmt::format("{} {}", quote(entry.label()), problem));
  };
  if (kind.hours && kind.hours->open_s == kind.hours->close_s) kind.hours.reset();
  if (kind.service && !kind.service->at_seats && !kind.queue) kind.queue.emplace();
  if (kind.queue && !kind.service && kind.capacity == kNoLimit) kind.capacity = 1;
  if (!kind.seats.empty()) kind.capacity = kind.seats.size();
  if (!kind.seats.empty() && (kind.indoors || !entry.route.empty())) {
    refuse("has seats, so it cannot be 'indoors' or have a 'route'; make it two places");
  }
  if (!kind.seats.empty() && kind.service && !kind.service->at_seats) {
    refuse("has seats and a counter; add `at: seats` to its service, or make it two places");
  }
  if (kind.seats.empty() && kind.queue && kind.service && kind.service->at_seats) {
    refuse("serves at seats, so nobody would wait in its queue; remove 'queue'");
  }
  loading.world.is_social |= kind.queue || kind.service || !kind.seats.empty();
}

void link_inner_places(Loading& loading) {
  World& world = loading.world;
  std::multimap<std::string_view, std::size_t> inner;
  for (std::size_t index = 0; index < world.kinds.size(); ++index) {
    if (const YamlNode* outer = loading.place_entries[index].inside)
      inner.emplace(outer->text, index);
  }
  for (PlaceId place = 0; place < world.places.size() && !inner.empty(); ++place) {
    const auto [begin, end] = inner.equal_range(world.places[place].name);
    for (auto each = begin; each != end; ++each) {
      PlaceKind& kind = world.kinds[each->second];
      if (loading.place_entries[world.places[place].kind].inside != nullptr) {
        loading.read.error(
            loading.place_entries[each->second].inside->at,
            fmt::format("{} is itself inside a place; name the outermost one", quote(each->first)));
        continue;
      }
      kind.inside = place;
      if (!kind.hours) kind.hours = world.kind_of(place).hours;
    }
    inner.erase(begin, end);
  }
  std::vector<std::string_view> known;
  for (const PlaceEntry& entry : loading.place_entries) {
    if (!inner.empty() && !entry.name.empty() && !entry.count) known.emplace_back(entry.name);
  }
  for (const auto& [name, index] : inner) {
    if (loading.read.diagnostics().error_count() > Diagnostics::kListedMax) break;
    loading.read.error(
        loading.place_entries[index].inside->at,
        fmt::format("no place has the name {}; {}", quote(name), suggest(name, known)));
  }
}

std::optional<Seat> lay_out_seat(const nav::Mesh& mesh, const Place& place, glm::vec2 origin,
                                 const SeatRule& rule) {
  // The ground keeps this far from the edge of the map, and no body may leave its box.
  constexpr float kMapEdgeM = 0.5F;
  const glm::vec2 facing = place.facing == glm::vec2(0) ? glm::vec2(1, 0) : place.facing;
  const glm::vec2 wanted = origin + turned(rule.at, facing);
  const glm::vec2 at = glm::clamp(wanted, nav::xz(mesh.bounds().low), nav::xz(mesh.bounds().high));
  const std::optional<nav::GroundPoint> ground =
      mesh.nearest(glm::vec3(at.x, place.ground.position.y, at.y), kSeatReachM,
                   mesh.component(place.ground.polygon));
  if (!ground || glm::distance(at, wanted) > kMapEdgeM) return std::nullopt;
  return Seat{at, turned(rule.facing, facing), *ground};
}

}  // namespace townsfolk::world
