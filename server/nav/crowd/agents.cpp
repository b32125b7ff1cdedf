#include "server/nav/crowd/agents.h"

#include <algorithm>
#include <cmath>
#include <glm/common.hpp>
#include <limits>
#include <utility>

namespace townsfolk::nav {
namespace {

float rounding_within_m(const Bounds& bounds) {
  const float furthest_m = std::max({std::abs(bounds.low.x), std::abs(bounds.low.z),
                                     std::abs(bounds.high.x), std::abs(bounds.high.z), 64.0F});
  return furthest_m * std::numeric_limits<float>::epsilon();
}

std::vector<Surface> surfaces_of(const Router& router, std::span<const BodyKind> kinds) {
  const bool has_small_bodies =
      std::ranges::any_of(kinds, [](const BodyKind& kind) { return kind.radius_m < kBodyRadiusM; });
  std::vector<Surface> surfaces;
  for (const BodyKind& kind : kinds) surfaces.emplace_back(router, kind, has_small_bodies);
  return surfaces;
}

Bounds bounds_round(Bounds bounds, std::span<const Surface> surfaces) {
  for (const Surface& surface : surfaces) {
    const Bounds& own = surface.whole().bounds();
    bounds = {glm::min(bounds.low, own.low), glm::max(bounds.high, own.high)};
  }
  return bounds;
}

// Sets an agent's value in a list that stays empty while all values are 0.
template <typename Value>
void set_in_sparse_list(std::vector<Value>& list, std::size_t size, AgentIndex agent, Value value) {
  if (list.empty() && value == 0) return;
  list.resize(size);
  list[agent] = value;
}

}  // namespace

Agents::Agents(const Router& router, const CrowdOptions& options)
    : surfaces(surfaces_of(router, options.kinds)),
      bounds(bounds_round(router.mesh().bounds(), surfaces)),
      is_flat(bounds.low.y == bounds.high.y),
      seed(options.seed),
      rounding_m(rounding_within_m(bounds)),
      watch_map(bounds) {}

Agents::~Agents() {
  if (is_copy_) return;
  for (const Walk& walk : walks) delete[] walk.turns.many;
}

template <typename Self, typename Visit>
void Agents::for_each_set(Self& self, Visit visit) {
  for (auto* set : {&self.present,     &self.awaiting,  &self.walking,      &self.shuffling,
                    &self.watched,     &self.asking,    &self.queued,       &self.nudged,
                    &self.jammed,      &self.changed,   &self.arrived,      &self.unreachable,
                    &self.rescued,     &self.diverted,  &self.to_check,     &self.to_reroute,
                    &self.queued_long, &self.to_refile, &self.in_formation, &self.awaiting_leader,
                    &self.unseated,    &self.firm}) {
    visit(*set);
  }
}

AgentIndex Agents::add(std::uint32_t id, const GroundPoint& at, float speed_m_s) {
  const auto agent = static_cast<AgentIndex>(bodies.size());
  if (agent % 64 == 0) for_each_set(*this, [&](AgentSet& set) { set.make_room_for(agent); });
  bodies.emplace_back();
  cells.emplace_back();
  due.emplace_back();
  deflections.emplace_back();
  if (!kinds.empty()) kinds.emplace_back();
  if (!extra_radii_cm.empty()) extra_radii_cm.emplace_back();
  Walk& walk = walks.emplace_back();
  walk.id = id;
  walk.own_speed_m_s = speed_m_s;
  place(agent, at, Mode::kStanding);
  return agent;
}

void Agents::set_body(AgentIndex agent, std::uint8_t kind, float radius_m) {
  const auto extra_cm = static_cast<std::int8_t>(std::lround((radius_m - kBodyRadiusM) * 100));
  set_in_sparse_list(extra_radii_cm, bodies.size(), agent, extra_cm);
  const Surface& before = surface(agent);
  const Surface& after = surfaces.at(kind);
  if (&before == &after) return;
  const bool is_present = present.contains(agent);
  if (is_present) halt(agent, Mode::kStanding);
  const GroundPoint at = after.from_whole(after.from_level(before.to_level(whole_ground(agent))));
  set_in_sparse_list(kinds, bodies.size(), agent, kind);
  walks[agent].goal = {};
  blocked_spots.erase(agent);
  place(agent, at, is_present ? Mode::kStanding : Mode::kAbsent);
}

void Agents::set_mode(AgentIndex agent, Mode mode) {
  if (bodies[agent].mode == Mode::kSeated && mode != Mode::kSeated) unseated.insert(agent);
  bodies[agent].mode = mode;
  present.assign(agent, mode != Mode::kAbsent);
  awaiting.assign(agent, mode == Mode::kAwaiting);
  shuffling.assign(agent, mode == Mode::kShuffling);
  walking.assign(agent, mode == Mode::kWalking || mode == Mode::kCrossing);
  if (mode == Mode::kAbsent) watched.erase(agent);
}

void Agents::halt(AgentIndex agent, Mode mode) {
  Body& body = bodies[agent];
  catch_up(agent);
  if (body.velocity != glm::vec2(0)) changed.insert(agent);
  body.velocity = {};
  body.intent_mm_s = {};
  body.coast_ticks = 0;
  set_mode(agent, mode);
  Walk& walk = walks[agent];
  reset_turns(walk);
  walk.next = 0;
  walk.held_cycles = 0;
  walk.on_landing = OnLanding::kGoOn;
  if (mode == Mode::kAwaiting) return;
  if (walk.lacks_room) walk.goal = {};
  walk.returning = walk.passes = walk.lacks_room = false;
}

void Agents::reset_turns(Walk& walk, std::uint32_t count) {
  std::unique_ptr<Turn[]> dropped(std::exchange(walk.turns.many, nullptr));
  if (dropped && turn_readers > 0) {
    const std::lock_guard lock(retired_mutex_);
    retired_turns_.push_back(std::move(dropped));
  }
  if (count > walk.turns.few.size()) walk.turns.many = new Turn[count];
  walk.turn_count = count;
}

void Agents::free_retired_turns() {
  constexpr std::size_t kFreedPerStep = 16'384;
  if (turn_readers > 0) return;
  // The share keeps the list bounded where one save follows another at once.
  const std::size_t count = std::max(kFreedPerStep, retired_turns_.size() / 4);
  retired_turns_.resize(retired_turns_.size() - std::min(retired_turns_.size(), count));
}

void Agents::ask_for_route(AgentIndex agent) {
  halt(agent, Mode::kAwaiting);
  asking.insert(agent);
}

void Agents::arrive(AgentIndex agent, bool reached) {
  Walk& walk = walks[agent];
  if (walk.returning) return halt(agent, Mode::kStanding);
  arrived.insert(agent);
  unreachable.assign(agent, !reached);
  const bool goes_on =
      reached && walk.passes && bodies[agent].mode == Mode::kWalking && watched.contains(agent);
  if (!goes_on) return halt(agent, Mode::kStanding);
  walk.returning = true;
  walk.arrive_m = kArriveMinM;
}

void Agents::return_to(AgentIndex agent, const GroundPoint& spot) {
  Walk& walk = walks[agent];
  walk.goal = spot;
  walk.pace_m_s = walk.own_speed_m_s;
  walk.arrive_m = kArriveMinM;
  walk.settle_m = 1;
  walk.frustration = 0;
  walk.setbacks = 0;
  walk.returning = true;
  walk.passes = walk.lacks_room = false;
  ask_for_route(agent);
}

void Agents::place(AgentIndex agent, const GroundPoint& at, Mode mode) {
  halt(agent, mode);
  bodies[agent].ground = at;
  cells[agent] = watch_map.cell_at(at.position);
  refile(agent);
  changed.assign(agent, mode != Mode::kAbsent);
  watched.assign(agent, mode != Mode::kAbsent && watch_map.watches(cells[agent]));
  if (watched.contains(agent)) start_shuffling(agent, false);
}

void Agents::start_shuffling(AgentIndex agent, bool for_a_walker) {
  set_mode(agent, Mode::kShuffling);
  Walk& walk = walks[agent];
  walk.goal = whole_ground(agent);
  walk.returning = for_a_walker;
  walk.held_cycles = 0;
  walk.frustration = 0;
}

std::size_t Agents::memory_bytes() const {
  std::size_t bytes = bodies.capacity() * sizeof(Body) + walks.capacity() * sizeof(Walk) +
                      cells.capacity() * sizeof(WatchCell) + deflections.capacity() +
                      due.capacity() + kinds.capacity() + extra_radii_cm.capacity() +
                      guides.capacity() * sizeof(Guide) + tiles.memory_bytes() +
                      watch_map.memory_bytes();
  for_each_set(*this, [&](const AgentSet& set) { bytes += set.word_count() * 8; });
  constexpr std::size_t kAllocatorOverheadBytes = 16;
  for (const Walk& walk : walks) {
    if (walk.turns.many != nullptr)
      bytes += walk.turn_count * sizeof(Turn) + kAllocatorOverheadBytes;
  }
  return bytes;
}

void Agents::clear() {
  for_each_set(*this, [](AgentSet& set) { set.clear(); });
  for (Body& body : bodies) body.mode = Mode::kAbsent;
}

}  // namespace townsfolk::nav
