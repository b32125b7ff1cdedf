#include "server/nav/crowd/block_tracker.h"

#include <oneapi/tbb/parallel_for.h>

#include <algorithm>
#include <glm/common.hpp>
#include <utility>

#include "server/nav/blocks/block_state.h"

namespace townsfolk::nav {
namespace {

constexpr std::size_t kRoutesCheckedPerStep = 2048;
constexpr std::size_t kSweepSteps = 16;
// An agent that steps off a block passes through others for this many steering cycles.
constexpr int kSteppingOffCycles = 15;

void move_to_new_ground(Agents& agents, AgentIndex agent, const Cuts::Piece& before) {
  Body& body = agents.bodies[agent];
  body.ground = agents.surface(agent).from_whole({body.ground.position, before.polygon});
  body.coast_ticks = 0;
  if (body.mode == Mode::kWalking && !before.blocked && agents.is_on_a_block(agent)) {
    agents.ask_for_route(agent);
  }
}

// Sends an agent off a block. Its goal is its own position, which the search moves to open ground.
void step_off(Agents& agents, AgentIndex agent) {
  agents.return_to(agent, agents.whole_ground(agent));
  agents.walks[agent].settle_m = 0;
  agents.walks[agent].rescue_cycles = kSteppingOffCycles;
}

// Sends each agent on to the spot from which a block kept it, if that block is gone.
void reclaim_spots(Agents& agents) {
  std::erase_if(agents.blocked_spots, [&](const auto& entry) {
    const auto& [agent, spot] = entry;
    const BlockedMesh* blocks = agents.surface(agent).blocks();
    if (blocks != nullptr && blocks->is_blocked(blocks->from_whole(spot))) return false;
    const Mode mode = agents.bodies[agent].mode;
    if (mode == Mode::kStanding || mode == Mode::kShuffling || agents.walks[agent].returning) {
      if (mode != Mode::kCrossing && mode != Mode::kAbsent) agents.return_to(agent, spot);
    } else if (mode == Mode::kWalking || mode == Mode::kAwaiting) {
      agents.walks[agent].goal = spot;
      agents.ask_for_route(agent);
    }
    return true;
  });
}

// Sends any agent that stands on a block off it. Each step checks a share of the agents.
void sweep_blocks(Agents& agents) {
  for (std::size_t word = agents.now % kSweepSteps; word < agents.present.word_count();
       word += kSweepSteps) {
    const std::uint64_t busy =
        agents.walking.word(word) | agents.awaiting.word(word) | agents.shuffling.word(word);
    for_each_in_word(word, agents.present.word(word) & ~busy, [&](AgentIndex agent) {
      if (agents.is_on_a_block(agent) && !agents.has_seat(agent)) step_off(agents, agent);
    });
  }
}

// Gives those of `these` that are not among `those`. The two lists usually have the same order.
std::vector<Block> all_but(std::span<const Block> these, std::span<const Block> those) {
  std::vector<Block> rest;
  for (auto next = those.begin(); const Block& block : these) {
    const auto found = std::find(next, those.end(), block);
    if (found == those.end()) {
      rest.push_back(block);
    } else {
      next = found + 1;
    }
  }
  return rest;
}

// Those who are on the move near a new block must not go on as if it were not there.
void update_walkers_near(Agents& agents, const Surface& surface, const Block& block) {
  const glm::vec2 reach_m = block.grown(surface.kind().radius_m).reach_m();
  agents.for_each_list(
      xz(block.centre) - reach_m, xz(block.centre) + reach_m, true,
      [&](std::span<const AgentIndex> list) {
        for (const AgentIndex agent : list) {
          if (!agents.walking.contains(agent) || &agents.surface(agent) != &surface) continue;
          agents.catch_up(agent);
          agents.schedule(agent, 1);
        }
      });
}

// Ground that has opened can shorten a route only if the straight way through it is shorter.
void reroute_through(Agents& agents, const Surface& surface, std::span<const Block> opened) {
  constexpr std::size_t kComparedMax = 16;
  if (opened.size() > kComparedMax) return agents.to_reroute.insert_all(agents.diverted);
  for (std::size_t word = 0; word < agents.diverted.word_count() && !opened.empty(); ++word) {
    for_each_in_word(word, agents.diverted.word(word), [&](AgentIndex agent) {
      if (&agents.surface(agent) != &surface) return;
      const Walk& walk = agents.walks[agent];
      const glm::vec2 start = agents.bodies[agent].at();
      glm::vec2 end = start;
      float left_m = 0;
      for (std::uint32_t k = walk.next; k <= walk.turn_count; ++k) {
        left_m += xz_length(walk.corner(k) - end);
        end = walk.corner(k);
      }
      const auto may_shorten = [&](const Block& block) {
        const float radius_m = xz_length(block.half_m) + kGoalShiftMaxM;
        return xz_length(xz(block.centre) - start) + xz_length(xz(block.centre) - end) <
               left_m + 2 * radius_m;
      };
      if (std::ranges::any_of(opened, may_shorten)) agents.to_reroute.insert(agent);
    });
  }
}

}  // namespace

void BlockTracker::update(Agents& agents) {
  if (wanted_ || wanted_shut_ != shut_) {
    if (wanted_) blocks_ = *std::exchange(wanted_, std::nullopt);
    shut_ = wanted_shut_;
    bool changed = false;
    for (std::size_t kind = 0; kind < grounds_.size(); ++kind) {
      changed |= change_ground(agents, kind);
    }
    if (changed) reclaim_spots(agents);
  }
  if (std::ranges::none_of(agents.surfaces, &Surface::blocks)) return;
  check_routes(agents);
  sweep_blocks(agents);
}

// The gates come first, because a cart may move at every step.
std::vector<Block> BlockTracker::blocks_on(const Surface& surface) const {
  std::vector<Block> blocks;
  for (std::size_t gate = 0; gate < gates_.size(); ++gate) {
    if ((shut_ & surface.kind().stopped_by & gate_bit(gate)) != 0) blocks.push_back(gates_[gate]);
  }
  blocks.insert(blocks.end(), blocks_.begin(), blocks_.end());
  return blocks;
}

BlockedMesh::Change BlockTracker::cut_ground(Agents& agents, std::size_t kind,
                                             std::span<const Block> blocks) {
  Surface& surface = agents.surfaces[kind];
  std::unique_ptr<BlockedMesh>& ground = grounds_[kind];
  if (!ground) {
    ground = std::make_unique<BlockedMesh>(surface.whole(), std::span<const Block>(),
                                           surface.kind().radius_m);
  }
  surface.set_blocks(blocks.empty() ? nullptr : ground.get());
  return ground->set_blocks(blocks);
}

bool BlockTracker::change_ground(Agents& agents, std::size_t kind) {
  const Surface& surface = agents.surfaces[kind];
  const std::unique_ptr<BlockedMesh>& ground = grounds_[kind];
  const std::vector<Block> listed = blocks_on(surface);
  const std::span<const Block> blocks = listed;
  const std::span<const Block> before = ground ? ground->blocks() : std::span<const Block>();
  const auto [old_rest, new_rest] = std::ranges::mismatch(before, blocks);
  const std::span gone(old_rest, before.end());
  const std::span come(new_rest, blocks.end());
  if (gone.empty() && come.empty()) return false;
  const std::vector<Block> added = all_but(come, gone);
  for (const Block& block : added) update_walkers_near(agents, surface, block);
  if (!added.empty()) agents.to_check.insert_all(agents.walking);
  reroute_through(agents, surface, all_but(gone, come));
  first_changed_[0] = std::min(first_changed_[0], blocks.size() - come.size());

  const BlockedMesh::Change change = cut_ground(agents, kind, blocks);
  constexpr std::size_t kGrain = 8192;
  tbb::parallel_for(
      tbb::blocked_range<AgentIndex>(0, agents.bodies.size(), kGrain), [&](auto range) {
        for (AgentIndex agent = range.begin(); agent < range.end(); ++agent) {
          if (&agents.surface(agent) != &surface) continue;
          const Cuts::Piece* lost = ground->lost_piece(change, agents.bodies[agent].ground);
          if (lost != nullptr) move_to_new_ground(agents, agent, *lost);
        }
      });
  return true;
}

void BlockTracker::check_routes(Agents& agents) {
  constexpr std::size_t kGrain = 256;
  const std::size_t first = std::ranges::min(first_changed_);
  const std::size_t started_at = cursor_;
  agents.to_check.take(kRoutesCheckedPerStep, agents.walking, cursor_, batch_);
  if (cursor_ <= started_at) first_changed_ = {kBlocksMax, first_changed_[0]};
  if (batch_.empty()) return;
  tbb::parallel_for(tbb::blocked_range<std::size_t>(0, batch_.size(), kGrain), [&](auto range) {
    std::vector<Block> near;
    for (const AgentIndex agent : std::span(batch_).subspan(range.begin(), range.size())) {
      if (obstructs_route(agents, agent, near, first)) agents.to_reroute.insert(agent);
    }
  });
}

bool BlockTracker::obstructs_route(const Agents& agents, AgentIndex agent, std::vector<Block>& near,
                                   std::size_t first) {
  const BlockedMesh* ground = agents.surface(agent).blocks();
  if (ground == nullptr || agents.has_seat(agent)) return false;
  const Body& body = agents.bodies[agent];
  const Walk& walk = agents.walks[agent];
  glm::vec2 low = body.at();
  glm::vec2 high = low;
  for (std::uint32_t k = walk.next; k <= walk.turn_count; ++k) {
    low = glm::min(low, walk.corner(k));
    high = glm::max(high, walk.corner(k));
  }
  ground->find_near(low, high, near, first);
  GroundPoint from = ground->to_whole(body.ground);
  for (std::uint32_t k = walk.next; k <= walk.turn_count && !near.empty(); ++k) {
    const GroundPoint to = agents.whole_corner(walk, k);
    if (walk.link_leads_to(k) ? ground->is_blocked(ground->from_whole(to))
                              : ground->obstructs(near, from, to)) {
      return true;
    }
    from = to;
  }
  return false;
}

std::optional<std::size_t> BlockTracker::gate_between(const Surface& surface,
                                                      const GroundPoint& from,
                                                      const GroundPoint& to, float within_m) const {
  const GateSet stopping = shut_ & surface.kind().stopped_by;
  if (stopping == 0 || surface.may_reach(from, to, within_m)) return std::nullopt;
  thread_local Router::Scratch scratch;
  Route route;
  surface.find_open_route(from, to, within_m, scratch, route);
  // The body could go round an earlier gate. So the answer is on the leg after which the route is
  // out of reach for good, and it is the furthest gate there that the body can walk up to.
  const auto is_in_reach = [&](const GroundPoint& point) {
    return surface.connects(route.corners[0].point, point);
  };
  std::size_t end = route.corners.size();
  while (end > 1 && !is_in_reach(route.corners[end - 1].point)) --end;
  if (end == route.corners.size()) return std::nullopt;
  const glm::vec2 origin = xz(route.corners[end - 1].point.position);
  const glm::vec2 leg_end = xz(route.corners[end].point.position);
  std::optional<std::size_t> furthest;
  float furthest_m = -1;
  for (std::size_t gate = 0; gate < gates_.size(); ++gate) {
    if ((stopping & gate_bit(gate)) == 0) continue;
    const Block& block = gates_[gate];
    const float away_m = xz_length(xz(block.centre) - origin);
    if (away_m <= furthest_m ||
        !block.grown(surface.kind().radius_m + kCutToleranceM).meets(origin, leg_end)) {
      continue;
    }
    // A point under a block is in reach if the open ground beside it is.
    const std::optional<GroundPoint> middle = surface.whole().nearest(block.centre, kGoalShiftMaxM);
    if (!middle || !is_in_reach(*middle)) continue;
    furthest = gate;
    furthest_m = away_m;
  }
  return furthest;
}

void BlockTracker::serialize(Agents& agents, StateStream& stream) {
  stream.fields(cursor_, first_changed_[0], first_changed_[1], blocks_, wanted_);
  if (!gates_.empty()) stream.fields(shut_, wanted_shut_);
  stream.require(cursor_ == 0 || cursor_ < agents.to_check.word_count(),
                 "the next route to check for blocks");
  stream.require(blocks_.size() <= kBlocksMax && (!wanted_ || wanted_->size() <= kBlocksMax),
                 "the number of blocks");
  if (!stream.reading()) return;
  for (std::size_t kind = 0; kind < grounds_.size(); ++kind) {
    const std::vector<Block> blocks = blocks_on(agents.surfaces[kind]);
    if (grounds_[kind] || !blocks.empty()) cut_ground(agents, kind, blocks);
  }
}

}  // namespace townsfolk::nav
