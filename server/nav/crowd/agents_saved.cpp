// The agents' state, out to bytes and back.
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
  for (AgentSet* set : {&asking, &nudged, &diverted, &to_check, &to_reroute, &changed}) {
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
  blocked_spots = original.blocked_spots;
  watched = original.watched;
}

void Agents::serialize_body(Body& body, StateStream& stream) const {
  GroundPoint ground = to_whole(body.ground);
  serialize_ground(whole, ground, stream);
  const GroundPoint piece{ground.position, stream.value(body.ground.polygon)};
  stream.field_within(body.mode, Mode::kAbsent, Mode::kCrossing, "a way of moving");
  for (int axis = 0; axis < 2; ++axis) {
    stream.field_within(body.velocity[axis], -kSavedSpeedMaxMS, kSavedSpeedMaxMS, "a velocity");
  }
  stream.fields(body.intent_mm_s, body.coast_ticks, body.moved_at, body.due_at);
  if (!stream.reading()) return;
  stream.require(
      piece.polygon < mesh().polygon_count() && to_whole(piece).polygon == ground.polygon,
      "a point on the ground");
  body.ground = piece;
  stream.require(is_over_level(whole, body.at_after(body.coast_ticks)), "a velocity");
}

void Agents::serialize_walk(Walk& walk, StateStream& stream) {
  stream.finite_fields(walk.aim, walk.facing, walk.best_m, walk.arrive_m, walk.settle_m);
  stream.field_within(walk.pace_m_s, 0, kSpeedMaxMS, "a pace");
  stream.field_within(walk.own_speed_m_s, kSpeedMinMS, kSpeedMaxMS, "a walking speed");
  stream.field_within(walk.on_landing, OnLanding::kGoOn, OnLanding::kStop, "the end of a link");
  stream.fields(walk.held_cycles, walk.frustration, walk.setbacks, walk.rescue_cycles, walk.id);
  const auto [returning, passes] = stream.value<std::array<bool, 2>>({walk.returning, walk.passes});
  if (stream.reading()) {
    walk.returning = returning;
    walk.passes = passes;
  }
  serialize_ground_or_none(whole, walk.goal, stream);
  stream.require(xz_length(walk.facing) < 2 && xz_length(walk.aim) < 8 * kLevelExtentMaxM,
                 "a direction");

  const std::size_t count = stream.item_count(walk.turn_count);
  stream.field_within(walk.next, 0, count, "the next turn of a route");
  if (stream.reading()) {
    reset_turns(walk, count);
    std::fill_n(walk.turns.data(), count, Turn{});
  }
  for (Turn& turn : std::span(walk.turns.data(), count)) {
    stream.fields(turn.at);
    const auto polygon = stream.value<std::uint32_t>(turn.polygon);
    const auto [by_link, requested] =
        stream.value<std::array<bool, 2>>({turn.by_link != 0, turn.requested != 0});
    if (!stream.reading()) continue;
    stream.require(polygon < whole.polygon_count() && is_over_level(whole, turn.at), "a turn");
    turn = {turn.at, polygon, by_link, requested};
  }
}

bool Agents::suit_each_other(const Body& body, const Walk& walk) {
  const bool has_goal = body.mode >= Mode::kAwaiting;
  const bool has_pace = has_goal && body.mode != Mode::kShuffling;
  return (!has_goal || walk.goal.polygon != kNoPolygon) &&
         (!has_pace || walk.pace_m_s >= kSpeedMinMS) &&
         (body.mode != Mode::kCrossing || walk.link_leads_to(walk.next));
}

void Agents::serialize(AgentIndex agent, StateStream& stream) {
  Body& body = bodies[agent];
  Walk& walk = walks[agent];
  serialize_body(body, stream);
  serialize_walk(walk, stream);
  if (stream.value(blocked_spots.contains(agent)))
    serialize_ground(whole, blocked_spots[agent], stream);
  WatchCell& cell = cells[agent];
  stream.fields(cell.column, cell.row, due[agent], deflections[agent]);
  const bool is_watched = stream.value(watched.contains(agent));
  if (!stream.reading()) return;
  set_mode(agent, body.mode);
  watched.assign(agent, is_watched);
  stream.require(watch_map.has(cell) && (!is_watched || present.contains(agent)) &&
                     suit_each_other(body, walk),
                 "a walk");
  refile(agent);
}

}  // namespace townsfolk::nav
