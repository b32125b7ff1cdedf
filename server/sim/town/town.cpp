#include "server/sim/town/town.h"

#include "server/sim/town/town_reports.h"
#include "server/sim/town/town_sections.h"

namespace townsfolk::sim {

Town::Town(const world::World& rules, std::int64_t start_day, bool record_trace)
    : world(rules),
      mesh(*rules.mesh),
      calendar(schedule::Moment::on(start_day, rules.clock.start_s), rules.clock.ticks_per_day),
      game_s_per_tick(rules.clock.game_s_per_real_s() / proto::kTicksPerSecond),
      crowd(make_crowd(rules)),
      recording(record_trace) {
  crowd.reserve(roster.slot_count());
  const nav::GroundPoint anywhere = birthplace(kNoSlot);
  for (std::uint32_t slot = 0; slot < roster.slot_count(); ++slot) {
    crowd.set_present(crowd.add(slot, anywhere, world::kWalkingSpeedMS), false);
  }
  add_town_sections(*this);
  report_date_and_values(*this);
  show_body_radii(*this);
}

void Town::add_entity(Slot npc, Entities::Cause cause) {
  const world::Group& group = roster.group_of(npc);
  crowd.set_body(npc, group.body_kind, group.radius_m);
  crowd.reassign(npc, roster.id_of(npc), roster.speed_m_s(npc));
  entities.add(npc, cause);
  hooks.admitted(npc);
}

void Town::set_calendar(schedule::Moment moment) {
  calendar.set(tick, moment);
  calendar_set_at = tick;
}

nav::GroundPoint Town::nearest_ground(glm::vec3 point) const {
  return *mesh.nearest(point, 8 * nav::kLevelExtentMaxM);
}

nav::GroundPoint Town::birthplace(Slot npc) const {
  const bool living = roster.is_living(npc);
  if (living && roster.home(npc) != world::kNoPlace) return world.places[roster.home(npc)].ground;
  Random random(world.seed, living ? roster.id_of(npc) : proto::kNoNpc, purpose("birthplace"));
  return mesh.random_point(random);
}

void Town::place(Slot npc, const std::optional<nav::GroundPoint>& position) {
  crowd.teleport(npc, position ? *position : birthplace(npc));
  crowd.set_present(npc, true);
}

void Town::teleport(Slot npc, const nav::GroundPoint& ground) {
  crowd.teleport(npc, ground);
  entities.mark_teleported(npc);
}

void Town::mark_attention_changed(Slot npc) {
  if (!world.first_attention_property) return;
  for (std::size_t offset = 0; offset < world::kAttentionProperties.size(); ++offset) {
    entities.mark_property_changed(npc, *world.first_attention_property + offset);
  }
}

void Town::decide(Slot npc, Decision::Kind kind, PlaceId place, behaviour::TreeId activity,
                  std::string_view cause) {
  const auto second = static_cast<std::uint32_t>(schedule::floor_divide(now().ms, 1000));
  decisions.add(npc, {second, place, kind, activity}, cause);
}

void Town::record(Slot npc, TraceEvent event) {
  if (!recording) return;
  if (npc == kNoSlot) {
    event.position = world.places[event.place].ground.position;
  } else {
    event.npc = roster.id_of(npc);
    event.position = position(npc).position;
    event.role = roster.group_of(npc).role;
    event.name = roster.name_of(npc);
  }
  trace_events.push_back(std::move(event));
}

void Town::note(Slot npc, std::string_view event, std::vector<Note::Field> fields) {
  if (!recording) return;
  if (npc == kNoSlot) return notes.push_back({.event = event, .fields = std::move(fields)});
  if (entities.is_creature(npc)) {
    fields.emplace_back("habitat", std::string(entities.control(npc).state(npc).place));
  }
  notes.push_back(
      {event, entities.id_of(npc), entities.role(npc), entities.position(npc), std::move(fields)});
}

nav::Crowd make_crowd(const world::World& world) {
  nav::CrowdOptions options{.seed = world.seed, .kinds = world.body_kinds};
  for (const world::Gate& gate : world.gates) options.gates.push_back(gate.block);
  return nav::Crowd(*world.router, options);
}

aoi::Bounds plan_bounds(const nav::Mesh& mesh) {
  const nav::Bounds& box = mesh.bounds();
  // A body on the very edge may round to just outside it.
  const auto wider = [](float metres, float by_m) {
    return std::clamp(metres + by_m, -nav::kLevelExtentMaxM, nav::kLevelExtentMaxM);
  };
  return {wider(box.low.x, -1), wider(box.low.z, -1), wider(box.high.x, 1), wider(box.high.z, 1)};
}

}  // namespace townsfolk::sim
