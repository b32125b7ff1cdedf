#include <map>

#include "base/state_stream.h"
#include "server/world/rules/world.h"

namespace townsfolk::world {
namespace {

// Takes copies, because StateStream::fields needs values that it could also read into.
template <typename... Values>
void put_values(StateStream& out, Values... values) {
  out.fields(values...);
}

void put_texts(StateStream& out, std::span<const std::string> texts) {
  put_values(out, texts.size());
  for (const std::string& text : texts) put_values(out, text);
}

// Covers what a client may have cached: the ground, the places, the names and who is who.
std::uint64_t hash_for_clients(const World& world, const proto::WorldInfo& info) {
  StateStream out;
  put_values(out, world.seed, info.day_length_s, info.sunrise_s, info.sunset_s);
  put_texts(out, {&info.name, 1});
  for (const auto* table :
       {&info.roles, &info.activities, &info.animations, &info.emotions, &info.expressions})
    put_texts(out, *table);
  for (const auto& tags : info.place_tags) put_texts(out, tags);
  for (const nav::Edge& edge : world.mesh->data().edges) {
    put_values(out, edge.start.x, edge.start.y, edge.start_height);
  }
  for (const proto::PlaceInfo& place : info.places) {
    put_texts(out, {&place.name, 1});
    put_values(out, place.tags, place.position.x, place.position.y, place.position.z,
               place.radius_m, place.indoors, place.slots, place.slot_ring_radius_m);
  }
  for (const Group& group : world.groups) {
    put_texts(out, {&group.name, 1});
    put_values(out, group.role, group.count);
  }
  for (const proto::PropertyInfo& property : info.properties) {
    put_values(out, property.name, property.type, property.scope);
  }
  return hash_bytes(out.bytes(), 0);
}

}  // namespace

proto::WorldInfo describe_for_clients(const World& world) {
  proto::WorldInfo info{
      .name = world.name,
      .low = world.mesh->bounds().low,
      .high = world.mesh->bounds().high,
      .day_length_s = static_cast<double>(world.clock.ticks_per_day) / proto::kTicksPerSecond,
      .sunrise_s = static_cast<double>(world.clock.sun.rise_s),
      .sunset_s = static_cast<double>(world.clock.sun.set_s),
      .avatars_see_each_other = world.players_see_each_other,
      .roles = world.roles,
      .activities = {""},
      .animations = {world.program.animations().begin(), world.program.animations().end()},
      .emotions = world.emotions,
      .expressions = world.expressions,
      .properties = world.properties,
  };
  info.activities.insert(info.activities.end(), world.templates.begin(), world.templates.end());
  std::map<std::vector<std::string>, std::uint32_t> tag_sets;
  for (const Place& place : world.places) {
    const PlaceKind& kind = world.kinds[place.kind];
    const auto [tags, fresh] = tag_sets.try_emplace(kind.tags, tag_sets.size());
    if (fresh) info.place_tags.push_back(kind.tags);
    info.places.push_back({place.name, tags->second, place.ground.position, kind.radius_m,
                           kind.indoors, kind.slots_per_ring(), kind.slot_ring_radius_m});
  }
  info.hash = hash_for_clients(world, info);
  return info;
}

}  // namespace townsfolk::world
