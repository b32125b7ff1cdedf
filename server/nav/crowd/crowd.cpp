#include "server/nav/crowd/crowd.h"

#include <oneapi/tbb/enumerable_thread_specific.h>
#include <oneapi/tbb/parallel_for.h>

#include <algorithm>
#include <cmath>

#include "aoi/prefetch.h"
#include "server/nav/crowd/agents.h"
#include "server/nav/crowd/block_tracker.h"
#include "server/nav/crowd/course.h"
#include "server/nav/crowd/doors.h"
#include "server/nav/crowd/formations.h"
#include "server/nav/crowd/lanes.h"
#include "server/nav/crowd/motion.h"
#include "server/nav/crowd/route_queue.h"
#include "server/nav/crowd/square_search.h"
#include "server/nav/crowd/steering.h"
#include "server/nav/level/level.h"

namespace townsfolk::nav {
namespace {

// Unlike std::clamp, this turns a NaN into `low`.
float held_between(float value, float low, float high) {
  return value > low ? std::min(value, high) : low;
}

void request_turns(Agents& agents, Walk& walk, std::span<const GroundPoint> turns) {
  agents.reset_turns(walk, turns.size());
  std::ranges::transform(turns, walk.turns.data(), [&](const GroundPoint& given) {
    const GroundPoint turn = agents.surface(walk).from_level(given);
    return Turn{xz(turn.position), turn.polygon, false, true};
  });
}

}  // namespace

struct Crowd::Parts {
  struct Workspace {
    std::vector<SeenAgent> seen;
    Neighbours neighbours;
    std::vector<Door*> doors;
  };

  Parts(const Router& router, const CrowdOptions& options)
      : agents(router, options), block_tracker(options), routes(options.route_work_per_step) {}

  // Has this step update the agents that may have become watched or unwatched.
  void follow_watch(const WatchedGround& ground) {
    for (const WatchMap::Change& change : agents.watch_map.update(ground)) {
      for (const AgentIndex agent : agents.tiles.present_in_tile_of(change.corner)) {
        // A watched walker notices for itself when it steers.
        const bool may_change = agents.watched.contains(agent)
                                    ? change.lost && !agents.walking.contains(agent)
                                    : change.gained;
        if (may_change) agents.schedule(agent, 1);
      }
    }
  }

  void refile() {
    refiled.clear();
    agents.to_refile.drain_into(refiled);
    agents.tiles.refile_present(refiled, agents.cells);
  }

  // With `all_stand`, no stripe will steer.
  void move(const Stripes& stripes, bool all_stand) {
    const std::size_t words = agents.present.word_count();
    while (batches.size() * Batch::kWords < words)
      batches.push_back({batches.size() * Batch::kWords});
    tbb::parallel_for(std::size_t{0}, batches.size(), [&](std::size_t index) {
      Batch& batch = batches[index];
      move_batch(agents, batch);
      if (!all_stand) sort_into_stripes(agents, stripes, batch);
    });
  }

  void steer(const Stripes& stripes, std::span<const Player> players) {
    // The largest stripes go first, so that the threads finish together.
    std::vector<std::pair<std::size_t, int>> by_size;
    for (int stripe = 0; stripe < stripes.count(); ++stripe) {
      std::size_t size = 0;
      for (const Batch& batch : batches) size += batch.seen_by(stripe).size();
      if (size > 0) by_size.emplace_back(size, stripe);
    }
    std::ranges::sort(by_size, std::greater());
    std::atomic<std::size_t> taken = 0;
    tbb::parallel_for(
        std::size_t{0}, by_size.size(),
        [&](std::size_t) { steer_one(stripes, by_size[taken++].second, players); },
        tbb::simple_partitioner());
  }

  void steer_one(const Stripes& stripes, int stripe, std::span<const Player> players) {
    Workspace& work = workspaces.local();
    work.seen.clear();
    for (const Batch& batch : batches) aoi::prefetch(batch.seen_by(stripe).data());
    for (const Batch& batch : batches) {
      const std::span<const SeenAgent> seen = batch.seen_by(stripe);
      work.seen.insert(work.seen.end(), seen.begin(), seen.end());
    }
    if (std::ranges::none_of(work.seen, [](SeenAgent seen) { return seen.steers != 0; })) return;

    const int first_row = stripes.first_row_seen(stripe);
    work.neighbours.reset(agents.bounds, first_row);
    work.neighbours.add(agents, work.seen);
    for (const Player& player : players) work.neighbours.add(agents, player);
    work.neighbours.sort();
    const float low_z = agents.bounds.low.z + first_row * kCellM;
    doors.find_between(low_z, low_z + Stripes::kRowsSeen * kCellM, work.doors);
    steer_stripe(agents, work.neighbours, work.doors);
  }

  void report() {
    result.arrivals.clear();
    agents.arrived.drain([&](AgentIndex agent) {
      result.arrivals.push_back({agent, !agents.unreachable.contains(agent)});
    });
    result.changed.clear();
    agents.changed.drain_into(result.changed);
    result.unseated.clear();
    agents.unseated.drain([&](AgentIndex agent) { result.unseated.push_back(agent); });
    agents.rescued.drain([&](AgentIndex) { ++counters.stuck_rescues; });
    counters.walking = agents.walking.count();
    counters.awaiting_route = agents.awaiting.count();
    counters.at_full_detail = agents.watched.count();
    counters.doors_taking_turns = doors.size();
  }

  Agents agents;
  BlockTracker block_tracker;
  // In a copy, the state of the original's tracker.
  StateStream copied_blocks;
  RouteQueue routes;
  Doors doors;
  Formations formations;
  std::vector<Batch> batches;
  std::vector<AgentIndex> refiled;
  tbb::enumerable_thread_specific<Workspace> workspaces;
  CrowdStep result;
  CrowdCounters counters;
};

Crowd::Crowd(const Router& router, const CrowdOptions& options)
    : parts_(std::make_unique<Parts>(router, options)) {}
Crowd::Crowd(Crowd&&) noexcept = default;
Crowd& Crowd::operator=(Crowd&&) noexcept = default;
Crowd::~Crowd() = default;

const CrowdStep& Crowd::step(std::span<const Player> players, const WatchedGround& watched) {
  Parts& parts = *parts_;
  Agents& agents = parts.agents;
  agents.free_retired_turns();
  parts.follow_watch(watched);
  parts.block_tracker.update(agents);
  parts.routes.serve(agents, parts.counters);
  parts.formations.share_routes(agents);
  ++agents.now;
  const Stripes stripes(agents);
  const bool all_stand = agents.walking.empty() && agents.shuffling.empty();
  parts.move(stripes, all_stand);
  if (!all_stand) {
    parts.formations.guide(agents, stripes);
    parts.steer(stripes, players);
  }
  parts.doors.update(agents);
  parts.refile();
  parts.report();
  return parts.result;
}

void Crowd::reserve(std::size_t agents) {
  parts_->agents.bodies.reserve(agents);
  parts_->agents.walks.reserve(agents);
  parts_->agents.cells.reserve(agents);
  parts_->agents.due.reserve(agents);
}

AgentIndex Crowd::add(std::uint32_t id, const GroundPoint& at, float speed_m_s) {
  const Surface& surface = parts_->agents.surfaces.front();
  return parts_->agents.add(id, surface.from_whole(surface.from_level(at)),
                            held_between(speed_m_s, kSpeedMinMS, kSpeedMaxMS));
}

void Crowd::reassign(std::size_t agent, std::uint32_t id, float speed_m_s) {
  Walk& walk = parts_->agents.walks[agent];
  parts_->agents.reset_turns(walk);
  walk = {};
  Body& body = parts_->agents.bodies[agent];
  body.moved_at = body.due_at = parts_->agents.due[agent] = 0;
  parts_->agents.deflections[agent] = 0;
  walk.id = id;
  walk.own_speed_m_s = held_between(speed_m_s, kSpeedMinMS, kSpeedMaxMS);
}

void Crowd::set_body(std::size_t agent, std::uint8_t kind, float radius_m) {
  parts_->agents.set_body(agent, kind, held_between(radius_m, kBodyRadiusMinM, kBodyRadiusMaxM));
}

std::size_t Crowd::size() const { return parts_->agents.bodies.size(); }

void Crowd::go(std::size_t agent, const WalkGoal& goal) {
  set_present(agent, true);
  get_up(agent);
  Agents& agents = parts_->agents;
  if (!agents.guides.empty()) agents.awaiting_leader.erase(agent);
  Walk& walk = agents.walks[agent];
  walk.arrive_m = held_between(goal.arrive_m, kArriveMinM, kLevelExtentMaxM);
  const Surface& surface = agents.surface(agent);
  const std::optional<GroundPoint> fitting = surface.fit(goal.point, walk.arrive_m);
  walk.lacks_room = !fitting;
  walk.goal =
      fitting ? *fitting : GroundPoint{goal.point.position, surface.from_level(goal.point).polygon};
  walk.settle_m = goal.settle_m;
  walk.pace_m_s = held_between(walk.own_speed_m_s * goal.pace, kSpeedMinMS, kSpeedMaxMS);
  walk.returning = false;
  walk.passes = goal.passes;
  agents.blocked_spots.erase(agent);
  walk.frustration = 0;
  walk.setbacks = walk.rescue_cycles = 0;
  if (agents.bodies[agent].mode == Mode::kCrossing) {
    walk.on_landing = OnLanding::kFindRoute;
  } else {
    agents.ask_for_route(agent);
  }
}

void Crowd::go_by(std::size_t agent, const Trip& trip) {
  const std::span<const GroundPoint> turns = trip.turns;
  go(agent, trip.goal);
  if (turns.empty() || parts_->agents.bodies[agent].mode != Mode::kAwaiting) return;
  // The route queue checks these turns before the walk starts.
  request_turns(parts_->agents, parts_->agents.walks[agent], turns);
}

void Crowd::go_with_leader(std::size_t agent, const WalkGoal& goal) {
  go(agent, goal);
  if (parts_->agents.bodies[agent].mode != Mode::kAwaiting) return;
  parts_->agents.asking.erase(agent);
  parts_->agents.awaiting_leader.insert(agent);
}

void Crowd::form(std::span<const FormationPlace> places) {
  parts_->formations.form(parts_->agents, places);
}

void Crowd::leave_formation(std::size_t agent) { parts_->agents.in_formation.erase(agent); }

void Crowd::sit_down(std::size_t agent, const GroundPoint& beside, glm::vec2 seat) {
  Agents& agents = parts_->agents;
  agents.blocked_spots.erase(agent);
  agents.walks[agent].goal = agents.surface(agent).from_level(beside);
  glide(agents, agent, seat, OnLanding::kSit);
}

void Crowd::put_on_seat(std::size_t agent, const GroundPoint& beside, glm::vec2 seat,
                        glm::vec2 facing) {
  Agents& agents = parts_->agents;
  const Surface& surface = agents.surface(agent);
  const GroundPoint ground = surface.from_level(beside);
  agents.blocked_spots.erase(agent);
  agents.place(agent, surface.from_whole(surface.whole().ground(ground.polygon, seat)),
               Mode::kStanding);
  face(agent, facing);
  agents.set_mode(agent, Mode::kSeated);
  agents.walks[agent].goal = ground;
}

void Crowd::get_up(std::size_t agent) {
  Agents& agents = parts_->agents;
  if (agents.has_seat(agent)) {
    glide(agents, agent, xz(agents.walks[agent].goal.position), OnLanding::kStop);
  }
}

bool Crowd::is_seated(std::size_t agent) const {
  return parts_->agents.bodies[agent].mode == Mode::kSeated;
}

void Crowd::set_firm(std::size_t agent, bool is_firm) {
  parts_->agents.firm.assign(agent, is_firm);
}

void Crowd::return_to(std::size_t agent, const GroundPoint& spot) {
  parts_->agents.return_to(agent, parts_->agents.surface(agent).from_level(spot));
}

void Crowd::stop(std::size_t agent) {
  Agents& agents = parts_->agents;
  agents.blocked_spots.erase(agent);
  if (agents.bodies[agent].mode == Mode::kCrossing) {
    get_up(agent);
    agents.walks[agent].on_landing = OnLanding::kStop;
  } else if (state(agent) > MoveState::kStanding || agents.walks[agent].passes) {
    agents.halt(agent, Mode::kStanding);
  }
}

void Crowd::teleport(std::size_t agent, const GroundPoint& to) {
  Agents& agents = parts_->agents;
  agents.blocked_spots.erase(agent);
  const Surface& surface = agents.surface(agent);
  agents.place(agent, surface.from_whole(surface.from_level(to)),
               agents.present.contains(agent) ? Mode::kStanding : Mode::kAbsent);
}

void Crowd::face(std::size_t agent, glm::vec2 direction) {
  const float length = xz_length(direction);
  if (!std::isnormal(length) || is_seated(agent)) return;
  Agents& agents = parts_->agents;
  // A facing that was saved comes back unchanged.
  constexpr float kRounding = 1e-6F;
  agents.walks[agent].facing = std::abs(length - 1) < kRounding ? direction : direction / length;
  if (agents.present.contains(agent)) agents.changed.insert(agent);
}

void Crowd::deflect(std::size_t agent, float tangent) {
  const float held = std::isnan(tangent) ? 0 : std::clamp(tangent, -1.0F, 1.0F);
  parts_->agents.deflections[agent] = static_cast<std::int8_t>(held * INT8_MAX);
}

void Crowd::set_present(std::size_t agent, bool present) {
  Agents& agents = parts_->agents;
  if (agents.present.contains(agent) == present) return;
  agents.place(agent, agents.firm_ground(agent), present ? Mode::kStanding : Mode::kAbsent);
  if (!present) agents.blocked_spots.erase(agent);
}

void Crowd::set_blocks(std::vector<Block> blocks) { parts_->block_tracker.set(std::move(blocks)); }

void Crowd::set_shut_gates(GateSet gates) { parts_->block_tracker.set_shut_gates(gates); }

bool Crowd::has_own_ground(std::size_t agent) const {
  const Surface& surface = parts_->agents.surface(agent);
  return !surface.is_usual_size() || surface.blocks() != nullptr;
}

MeasuredWalk Crowd::measure_walk(std::size_t agent, const GroundPoint& from, const GroundPoint& to,
                                 float within_m, std::uint32_t work_max) const {
  return parts_->agents.surface(agent).measure_walk(from, to, within_m, work_max);
}

bool Crowd::may_reach(std::size_t agent, const GroundPoint& from, const GroundPoint& to,
                      float within_m) const {
  return parts_->agents.surface(agent).may_reach(from, to, within_m);
}

bool Crowd::can_walk_straight(std::size_t agent, const GroundPoint& from,
                              const GroundPoint& to) const {
  const Surface& surface = parts_->agents.surface(agent);
  const std::optional<GroundPoint> end = surface.fit(to);
  return end && surface.mesh().can_walk_straight(surface.from_whole(surface.from_level(from)),
                                                 surface.from_whole(*end));
}

std::optional<std::size_t> Crowd::gate_in_the_way(std::size_t agent, const GroundPoint& to,
                                                  float within_m) const {
  return parts_->block_tracker.gate_between(parts_->agents.surface(agent), position(agent), to,
                                            within_m);
}

void Crowd::find_open_route(std::size_t agent, const WalkGoal& goal, Router::Scratch& scratch,
                            Route& route) const {
  const Agents& agents = parts_->agents;
  const Surface& surface = agents.surface(agent);
  surface.find_open_route(position(agent), goal.point, goal.arrive_m, scratch, route);
  keep_to_lane(surface.whole(), personal_lane(agents.seed, agents.walks[agent].id), route);
}

GroundPoint Crowd::position(std::size_t agent) const {
  const Agents& agents = parts_->agents;
  const Surface& surface = agents.surface(agent);
  const Body& body = agents.bodies[agent];
  if (body.mode == Mode::kSeated) [[unlikely]]
    return surface.to_level(agents.walks[agent].goal);
  return surface.to_level(surface.to_whole(agents.ground(body)));
}

glm::vec3 Crowd::coordinates(std::size_t agent) const {
  return parts_->agents.coordinates(parts_->agents.bodies[agent]);
}

Motion Crowd::motion(std::size_t agent) const {
  const Agents& agents = parts_->agents;
  const Body& body = agents.bodies[agent];
  const int ticks =
      body.velocity == glm::vec2(0) ? 0 : static_cast<std::uint8_t>(body.due_at - agents.now);
  if (agents.is_flat) {
    return {agents.coordinates(body), {body.velocity.x, 0, body.velocity.y}, ticks};
  }
  return {agents.coordinates(body), velocity(agent), ticks};
}

[[gnu::flatten]] void Crowd::read_motions(std::span<const AgentIndex> agents,
                                          std::span<Motion> motions) const {
  for (std::size_t index = 0; index < motions.size(); ++index) {
    prefetch(agents[std::min(index + motions.size(), agents.size() - 1)]);
    motions[index] = motion(agents[index]);
  }
}

bool Crowd::is_watched(std::size_t agent) const { return parts_->agents.watched.contains(agent); }

void Crowd::find_near(glm::vec2 centre, float reach_m, Whom whom,
                      std::vector<AgentIndex>& found) const {
  SquareSearch& search = SquareSearch::start();
  search.add_tiles(parts_->agents, centre, reach_m, true);
  if (whom == Whom::kPresentAndAbsent) search.add_tiles(parts_->agents, centre, reach_m, false);
  found.clear();
  for (const Located& one : search.keep_square(parts_->agents, centre, reach_m))
    found.push_back(one.agent);
  std::ranges::sort(found);
}

std::span<const Located> Crowd::locate_near(glm::vec2 centre, float reach_m) const {
  SquareSearch& search = SquareSearch::start();
  search.add_tiles(parts_->agents, centre, reach_m, true);
  return search.keep_square(parts_->agents, centre, reach_m);
}

std::span<const Located> Crowd::locate_in_tile(std::size_t agent, float reach_m) const {
  const Agents& agents = parts_->agents;
  SquareSearch& search = SquareSearch::start();
  search.add(agents.tiles.present_in_tile_of(agents.cells[agent]));
  return search.keep_square(agents, xz(coordinates(agent)), reach_m);
}

std::size_t Crowd::count_near(glm::vec2 centre, float reach_m) const {
  std::size_t count = 0;
  for (const bool are_present : {true, false}) {
    parts_->agents.for_each_list(centre - reach_m, centre + reach_m, are_present,
                                 [&](std::span<const AgentIndex> list) { count += list.size(); });
  }
  return count;
}

void Crowd::find_moving(const AgentSet& among, unsigned unwatched_ticks,
                        std::vector<AgentIndex>& found) const {
  const Agents& agents = parts_->agents;
  found.clear();
  for (std::size_t word = 0; word < among.word_count(); ++word) {
    if (among.word(word) == 0) continue;
    std::uint64_t bits = agents.walking.word(word) | agents.shuffling.word(word);
    if ((word + agents.now) % unwatched_ticks != 0) bits &= agents.watched.word(word);
    for_each_in_word(word, bits & among.word(word),
                     [&](AgentIndex agent) { found.push_back(agent); });
  }
}

void Crowd::prefetch(std::size_t agent) const { aoi::prefetch(&parts_->agents.bodies[agent]); }

void Crowd::prefetch_for_order(std::size_t agent) const { parts_->agents.prefetch(agent); }

glm::vec3 Crowd::velocity(std::size_t agent) const {
  const Agents& agents = parts_->agents;
  const Body& body = agents.bodies[agent];
  const glm::vec3 at = body.ground.position;
  float climb_m_s = 0;
  if (body.mode == Mode::kCrossing) {
    const Walk& walk = agents.walks[agent];
    const glm::vec3 end = agents.corner_ground(walk, walk.next).position;
    climb_m_s = (end.y - at.y) * walk.pace_m_s / std::max(distance_between(at, end), 1e-3F);
  } else if (!agents.is_flat && body.velocity != glm::vec2(0)) {
    const GroundPoint soon =
        agents.mesh(body).slide(body.ground, body.at() + body.velocity * kCycleS);
    climb_m_s = (soon.position.y - at.y) / kCycleS;
  }
  return {body.velocity.x, climb_m_s, body.velocity.y};
}

glm::vec2 Crowd::facing(std::size_t agent) const { return parts_->agents.walks[agent].facing; }

MoveState Crowd::state(std::size_t agent) const {
  const Mode mode = parts_->agents.bodies[agent].mode;
  if (mode == Mode::kAbsent) return MoveState::kAbsent;
  if (mode == Mode::kStanding || mode == Mode::kSeated || mode == Mode::kShuffling ||
      parts_->agents.walks[agent].returning) {
    return MoveState::kStanding;
  }
  return mode == Mode::kAwaiting ? MoveState::kAwaitingRoute : MoveState::kWalking;
}

std::vector<glm::vec3> Crowd::remaining_corners(std::size_t agent) const {
  std::vector<glm::vec3> corners;
  if (state(agent) <= MoveState::kStanding) return corners;
  const Agents& agents = parts_->agents;
  const Walk& walk = agents.walks[agent];
  const bool awaits = state(agent) == MoveState::kAwaitingRoute;
  if (walk.lacks_room) return corners;
  const Body& body = agents.bodies[agent];
  GroundPoint from = agents.ground(body);
  for (std::uint32_t k = walk.next; k <= walk.turn_count; ++k) {
    const GroundPoint to = agents.corner_ground(walk, k);
    if (awaits && !agents.mesh(body).can_walk_straight(std::exchange(from, to), to)) return {};
    corners.push_back(to.position);
  }
  return corners;
}

std::optional<WalkGoal> Crowd::goal(std::size_t agent) const {
  const Walk& walk = parts_->agents.walks[agent];
  if (state(agent) <= MoveState::kStanding || walk.on_landing == OnLanding::kStop) return {};
  return last_goal(agent);
}

WalkGoal Crowd::last_goal(std::size_t agent) const {
  const Walk& walk = parts_->agents.walks[agent];
  const GroundPoint point = parts_->agents.surface(agent).to_level(walk.goal);
  return WalkGoal{blocked_spot(agent).value_or(point), walk.arrive_m, walk.settle_m,
                  walk.pace_m_s / walk.own_speed_m_s, walk.passes};
}

std::optional<Trip> Crowd::trip(std::size_t agent) const {
  const std::optional<WalkGoal> end = goal(agent);
  if (!end) return std::nullopt;
  Trip trip{*end};
  const Walk& walk = parts_->agents.walks[agent];
  for (std::uint32_t k = walk.next; k < walk.turn_count && walk.turns[k].requested; ++k) {
    trip.turns.push_back(
        parts_->agents.surface(agent).to_level(parts_->agents.whole_corner(walk, k)));
  }
  return trip;
}

GroundPoint Crowd::present_position(std::size_t agent) const {
  const Agents& agents = parts_->agents;
  const Surface& surface = agents.surface(agent);
  return surface.to_level(surface.to_whole(agents.firm_ground(agent)));
}

std::optional<GroundPoint> Crowd::blocked_spot(std::size_t agent) const {
  const auto spot = parts_->agents.blocked_spots.find(agent);
  if (spot == parts_->agents.blocked_spots.end()) return std::nullopt;
  return parts_->agents.surface(agent).to_level(spot->second);
}

std::optional<GroundPoint> Crowd::own_spot(std::size_t agent) const {
  return parts_->agents.walks[agent].returning ? std::optional(last_goal(agent).point)
                                               : blocked_spot(agent);
}

const CrowdCounters& Crowd::counters() const { return parts_->counters; }

std::size_t Crowd::memory_bytes() const {
  return parts_->agents.memory_bytes() + parts_->formations.memory_bytes() +
         parts_->result.changed.capacity() * sizeof(AgentIndex);
}

void Crowd::serialize(std::size_t agent, StateStream& stream) {
  parts_->agents.serialize(agent, stream, Preset::kNothing);
}

void Crowd::serialize_beyond_preset(std::size_t agent, StateStream& stream) {
  const bool trip_has_goal = !stream.reading() && goal(agent) && !blocked_spot(agent) &&
                             parts_->agents.surface(agent).keeps_level_points();
  parts_->agents.serialize(agent, stream, trip_has_goal ? Preset::kFacingAndTrip : Preset::kFacing);
}

void Crowd::preset(std::size_t agent, glm::vec2 facing, const std::optional<Trip>& trip) {
  Walk& walk = parts_->agents.walks[agent];
  walk.facing = facing;
  if (!trip) return;
  walk.goal = trip->goal.point;
  walk.arrive_m = trip->goal.arrive_m;
  walk.settle_m = trip->goal.settle_m;
  request_turns(parts_->agents, walk, trip->turns);
}

std::shared_ptr<const void> Crowd::keep_routes() const {
  ++parts_->agents.turn_readers;
  return {&parts_->agents, [](const Agents* agents) { --agents->turn_readers; }};
}

void Crowd::copy_agents(const Crowd& original) {
  parts_->agents.copy_from(original.parts_->agents);
  parts_->copied_blocks.clear();
  original.parts_->block_tracker.serialize(original.parts_->agents, parts_->copied_blocks);
}

void Crowd::finish_copy() {
  StateStream blocks(parts_->copied_blocks.bytes());
  parts_->block_tracker.serialize(parts_->agents, blocks);
}

void Crowd::serialize_shared(StateStream& stream) {
  Agents& agents = parts_->agents;
  agents.serialize_shared(stream);
  parts_->block_tracker.serialize(agents, stream);
  parts_->routes.serialize(agents, stream);
  parts_->doors.serialize(stream);
}

float personal_speed_m_s(std::uint64_t seed, std::uint32_t id) {
  Random random(seed, id, purpose("walking speed"));
  const float first = random.unit();
  return 1.34F + 0.15F * (first - random.unit());
}

}  // namespace townsfolk::nav
