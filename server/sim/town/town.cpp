#include "server/sim/town/town.h"

#include "server/sim/town/serialize.h"

namespace townsfolk::sim {

Town::Town(const world::World& rules, bool record_trace, const Town* previous, bool to_be_restored)
    : world(rules),
      mesh(*rules.mesh),
      calendar(schedule::Moment::on(1, rules.clock.start_s), rules.clock.ticks_per_day),
      game_s_per_tick(rules.clock.game_s_per_real_s() / proto::kTicksPerSecond),
      roster(rules, previous != nullptr ? &previous->roster : nullptr),
      crowd(*rules.router, {.seed = rules.seed}),
      stations(rules, roster.slot_count()),
      replicator(rules, roster, crowd),
      decisions(roster.slot_count()),
      restoring(to_be_restored),
      recording(record_trace) {
  if (previous != nullptr) {
    first_tick = tick = previous->tick;
    elapsed_before_s = previous->elapsed_game_s();
    set_calendar(previous->now());
    avatars = previous->avatars;
    detail = previous->detail;
  }
  crowd.reserve(roster.slot_count());
  const nav::GroundPoint anywhere = birthplace(proto::kNoNpc);
  for (NpcId npc = 0; npc < roster.slot_count(); ++npc) {
    if (!roster.is_living(npc)) {
      crowd.set_present(crowd.add(npc, anywhere, world::kWalkingSpeedMS), false);
      continue;
    }
    const std::optional<NpcId> former = roster.former_slot(npc);
    nav::GroundPoint ground = anywhere;
    if (former) {
      ground = nearest_ground(previous->position(*former).position);
    } else if (!restoring) {
      ground = birthplace(npc);
    }
    crowd.add(roster.id_of(npc), ground, roster.speed_m_s(npc));
  }
}

void Town::set_calendar(schedule::Moment moment) {
  calendar.set(tick, moment);
  calendar_set_at = tick;
}

nav::GroundPoint Town::nearest_ground(glm::vec3 point) const {
  return *mesh.nearest(point, 8 * nav::kLevelExtentMaxM);
}

nav::GroundPoint Town::birthplace(NpcId npc) const {
  const bool living = roster.is_living(npc);
  if (living && roster.home(npc) != world::kNoPlace) return world.places[roster.home(npc)].ground;
  Random random(world.seed, living ? roster.id_of(npc) : npc, purpose("birthplace"));
  return mesh.random_point(random);
}

void Town::decide(NpcId npc, Decision::Kind kind, PlaceId place, behaviour::TreeId activity) {
  const auto second = static_cast<std::uint32_t>(schedule::floor_divide(now().ms, 1000));
  decisions.add(npc, {second, place, activity, kind});
}

void Town::record(TraceEvent happening) {
  if (!recording) return;
  if (const NpcId npc = happening.npc; npc == proto::kNoNpc) {
    happening.position = world.places[happening.place].ground.position;
  } else {
    happening.npc = roster.id_of(npc);
    happening.position = position(npc).position;
    happening.role = roster.group_of(npc).role;
    happening.name = roster.name_of(npc);
  }
  trace_events.push_back(std::move(happening));
}

void Town::note(NpcId npc, std::string_view event, std::vector<Note::Field> fields) {
  if (!recording) return;
  notes.push_back({event, roster.id_of(npc), roster.group_of(npc).role, position(npc).position,
                   std::move(fields)});
}

void Town::serialize_shared(StateStream& stream) {
  // Some 400 years, at which no sum of times overflows however short the day.
  constexpr proto::Tick kTickMax = proto::Tick{1} << 38;
  constexpr std::int64_t kMomentMaxMs = std::int64_t{1} << 56;
  schedule::Moment set_to = calendar.at(calendar_set_at);
  stream.field_within(tick, 0, kTickMax, "the tick");
  stream.field_within(first_tick, 0, tick, "the tick of the last reload");
  stream.field_within(elapsed_before_s, 0, kMomentMaxMs / 1000.0, "the town's age");
  stream.field_within(calendar_set_at, 0, tick, "the tick at which the clock was set");
  stream.field_within(set_to.ms, -kMomentMaxMs, kMomentMaxMs, "the calendar");
  if (stream.reading()) calendar.set(calendar_set_at, set_to);
  using Level = proto::SetDetail::Level;
  stream.field_within(detail, Level::kUsual, Level::kNone, "the level of detail");

  serialize_entries(avatars, stream, [&](proto::AvatarId& id, proto::PlaceAvatar& placed) {
    stream.fields(placed.avatar, placed.spectator);
    id = placed.avatar;
    serialize_position(placed.position, stream);
    stream.finite_fields(placed.velocity_m_s, placed.facing, placed.view_range_m);
  });
  roster.serialize_shared(stream);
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
