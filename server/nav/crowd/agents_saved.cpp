// The agents' state, out to bytes and back.
#include <absl/container/inlined_vector.h>

#include <bit>
#include <bitset>

#include "server/nav/crowd/agents.h"
#include "server/nav/crowd/serialize_ground.h"
#include "server/nav/level/level.h"

namespace townsfolk::nav {
namespace {

constexpr float kSavedSpeedMaxMS = 1000;

void serialize_agent_set(AgentSet& set, std::size_t agents, StateStream& stream) {
  for (std::size_t word = 0; word < set.word_count(); ++word) stream.fields(set.word(word));
  stream.require(agents % 64 == 0 || set.word(agents / 64) >> agents % 64 == 0, "a set of bodies");
}

}  // namespace

void Agents::serialize_shared(StateStream& stream) {
  if (stream.reading()) clear();
  stream.fields(now, watch_map);
  // The other sets follow from the bodies and the queues, or are empty between steps.
  for (AgentSet* set : {&asking, &nudged, &diverted, &to_check, &to_reroute, &changed,
                        &awaiting_leader, &unseated}) {
    serialize_agent_set(*set, bodies.size(), stream);
  }
}

void Agents::copy_from(const Agents& original) {
  is_copy_ = true;
  now = original.now;
  bodies = original.bodies;
  walks = original.walks;
  cells = original.cells;
  due = original.due;
  deflections = original.deflections;
  kinds = original.kinds;
  blocked_spots = original.blocked_spots;
  watched = original.watched;
  to_check = original.to_check;
}

void Agents::serialize_goal(Walk& walk, bool lacks_room, StateStream& stream) const {
  const Mesh& whole = surface(walk).whole();
  if (!lacks_room) return serialize_ground_or_none(whole, walk.goal, stream);
  serialize_position(walk.goal.position, stream);
  stream.field_below(walk.goal.polygon, whole.polygon_count(), "a goal");
}

// A trip has the requested turns from the next one on.
void Agents::serialize_turns(Walk& walk, StateStream& stream, Preset preset) {
  const Mesh& whole = surface(walk).whole();
  const std::uint32_t count = stream.value(walk.turn_count);
  stream.field_within(walk.next, 0, count, "the next turn of a route");
  std::uint32_t trip_end = walk.next;
  if (!stream.reading()) {
    while (preset == Preset::kFacingAndTrip && trip_end < count && walk.turns[trip_end].requested) {
      ++trip_end;
    }
  } else {
    const std::uint32_t known = preset == Preset::kFacingAndTrip ? walk.turn_count : 0;
    stream.require(known <= count - walk.next && count - known <= stream.unread_bytes(),
                   "the number of turns");
    const absl::InlinedVector<Turn, 4> trip(walk.turns.data(), walk.turns.data() + known);
    reset_turns(walk, count);
    std::fill_n(walk.turns.data(), count, Turn{});
    std::ranges::copy(trip, walk.turns.data() + walk.next);
    trip_end += known;
  }
  for (std::uint32_t k = 0; k < count; ++k) {
    if (k >= walk.next && k < trip_end) continue;
    Turn& turn = walk.turns[k];
    stream.fields(turn.at);
    const auto bits =
        stream.value<std::uint32_t>(turn.polygon << 2U | turn.by_link << 1U | turn.requested);
    if (!stream.reading()) continue;
    stream.require(bits >> 2 < whole.polygon_count() && is_over_level(whole, turn.at), "a turn");
    turn = {turn.at, bits >> 2, bits >> 1 & 1, bits & 1};
  }
}

// These fields mostly follow from others. A mask says which do not, and only those are written.
void Agents::serialize_predicted(AgentIndex agent, StateStream& stream) {
  Body& body = bodies[agent];
  Walk& walk = walks[agent];
  // A prediction may use the fields before it.
  const auto for_each_field = [&](const auto& visit) {
    visit(walk.pace_m_s, walk.own_speed_m_s);
    visit(walk.aim, walk.corner(walk.next));
    visit(body.velocity, body.mode == Mode::kWalking ? walk.facing * walk.pace_m_s : glm::vec2(0));
    for (int axis = 0; axis < 2; ++axis) {
      stream.require(std::abs(body.velocity[axis]) <= kSavedSpeedMaxMS, "a velocity");
    }
    visit(body.intent_mm_s, glm::clamp(body.velocity, -kSpeedMaxMS, kSpeedMaxMS) * 1000.0F);
    visit(walk.held_cycles, 0);
    visit(walk.frustration, 0);
    visit(walk.setbacks, 0);
    visit(walk.rescue_cycles, 0);
    visit(walk.on_landing, OnLanding::kGoOn);
    visit(deflections[agent], 0);
    const WatchCell cell = watch_map.nearest_cell(body.at());
    visit(cells[agent].column, cell.column);
    visit(cells[agent].row, cell.row);
  };
  std::uint16_t mask = 0;
  unsigned bit = 0;
  if (!stream.reading()) {
    for_each_field([&]<typename Field>(const Field& field, auto prediction) {
      using Bits = std::array<std::byte, sizeof(Field)>;
      if (std::bit_cast<Bits>(field) != std::bit_cast<Bits>(Field(prediction))) mask |= 1U << bit;
      ++bit;
    });
  }
  stream.fields(mask);
  bit = 0;
  for_each_field([&]<typename Field>(Field& field, auto prediction) {
    if ((mask >> bit++ & 1) != 0) {
      stream.fields(field);
    } else if (stream.reading()) {
      field = Field(prediction);
    }
  });
}

bool Agents::suit_each_other(const Body& body, const Walk& walk) {
  const bool has_goal = body.mode >= Mode::kSeated;
  const bool has_pace = body.mode == Mode::kAwaiting || body.mode >= Mode::kWalking;
  return (!has_goal || walk.goal.polygon != kNoPolygon) &&
         (!has_pace || walk.pace_m_s >= kSpeedMinMS) &&
         (!walk.lacks_room || body.mode == Mode::kAwaiting || body.mode == Mode::kCrossing) &&
         (body.mode == Mode::kCrossing ? walk.link_leads_to(walk.next)
                                       : walk.on_landing != OnLanding::kSit);
}

void Agents::check_agent(AgentIndex agent, const StateStream& stream) const {
  const Body& body = bodies[agent];
  const Walk& walk = walks[agent];
  stream.require(is_over_level(mesh(body), body.at_after(body.coast_ticks)), "a velocity");
  stream.require(walk.pace_m_s >= 0 && walk.pace_m_s <= kSpeedMaxMS, "a pace");
  stream.require(walk.on_landing <= OnLanding::kSit, "the end of a link");
  stream.require(xz_length(walk.facing) < 2 && xz_length(walk.aim) < 8 * kLevelExtentMaxM,
                 "a direction");
  stream.require(watch_map.has(cells[agent]) && suit_each_other(body, walk) &&
                     (!watched.contains(agent) || present.contains(agent)),
                 "a walk");
}

void Agents::serialize(AgentIndex agent, StateStream& stream, Preset preset) {
  Body& body = bodies[agent];
  Walk& walk = walks[agent];
  stream.field_within(preset, Preset::kNothing, Preset::kFacingAndTrip, "a walk");
  stream.field_within(body.mode, Mode::kAbsent, Mode::kCrossing, "a way of moving");
  const std::bitset<5> flags = stream.value<std::uint8_t>(
      (walk.returning ? 1 : 0) | (walk.passes ? 2 : 0) | (watched.contains(agent) ? 4 : 0) |
      (blocked_spots.contains(agent) ? 8 : 0) | (walk.lacks_room ? 16 : 0));
  if (preset == Preset::kNothing) {
    stream.fields(walk.facing, walk.id);
    stream.field_within(walk.own_speed_m_s, kSpeedMinMS, kSpeedMaxMS, "a walking speed");
  }
  if (preset != Preset::kFacingAndTrip) {
    serialize_goal(walk, flags[4], stream);
    stream.finite_fields(walk.arrive_m, walk.settle_m);
  }
  serialize_turns(walk, stream, preset);
  serialize_ground(mesh(body), body.ground, stream);
  stream.finite_fields(walk.best_m);
  stream.fields(body.coast_ticks, body.moved_at, body.due_at, due[agent]);
  serialize_predicted(agent, stream);
  if (flags[3]) serialize_ground(surface(agent).whole(), blocked_spots[agent], stream);
  if (!stream.reading()) return;
  walk.returning = flags[0];
  walk.passes = flags[1];
  walk.lacks_room = flags[4];
  set_mode(agent, body.mode);
  watched.assign(agent, flags[2]);
  check_agent(agent, stream);
  refile(agent);
}

}  // namespace townsfolk::nav
