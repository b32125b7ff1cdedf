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

void move_to_new_ground(Agents& agents, AgentIndex agent, const BlockedMesh* before) {
  Body& body = agents.bodies[agent];
  const GroundPoint whole = before != nullptr ? before->to_whole(body.ground) : body.ground;
  const auto touches = [&](const BlockedMesh* ground) {
    return ground != nullptr && ground->is_touched(whole.polygon);
  };
  if (!touches(before) && !touches(agents.blocks())) return;
  const bool was_on_a_block = before != nullptr && before->is_blocked(body.ground);
  body.ground = agents.from_whole(whole);
  body.coast_ticks = 0;
  if (body.mode == Mode::kWalking && !was_on_a_block && agents.is_on_a_block(agent)) {
    agents.ask_for_route(agent);
  }
}

// Sends an agent off a block. Its goal is its own position, which the search moves to open ground.
void step_off(Agents& agents, AgentIndex agent) {
  agents.return_to(agent, agents.to_whole(agents.bodies[agent].ground));
  agents.walks[agent].settle_m = 0;
  agents.walks[agent].rescue_cycles = kSteppingOffCycles;
}

// Sends each agent on to the spot from which a block kept it, if that block is gone.
void reclaim_spots(Agents& agents) {
  std::erase_if(agents.blocked_spots, [&](const auto& entry) {
    const auto& [agent, spot] = entry;
    if (agents.blocks() != nullptr && agents.blocks()->is_blocked(agents.from_whole(spot))) {
      return false;
    }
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
      if (agents.is_on_a_block(agent)) step_off(agents, agent);
    });
  }
}

std::unique_ptr<const BlockedMesh> cut_ground(const Mesh& whole, std::span<const Block> blocks) {
  return blocks.empty() ? nullptr : std::make_unique<BlockedMesh>(whole, blocks);
}

bool has_one_not_in(std::span<const Block> these, std::span<const Block> those) {
  // The two lists usually have the same order.
  const auto differ = std::ranges::mismatch(these, those);
  return std::any_of(differ.in1, these.end(), [&](const Block& block) {
    return std::find(differ.in2, those.end(), block) == those.end();
  });
}

}  // namespace

void BlockTracker::update(Agents& agents) {
  if (wanted_) change_ground(agents, *std::exchange(wanted_, std::nullopt));
  if (blocks_.empty()) return;
  check_routes(agents);
  sweep_blocks(agents);
}

void BlockTracker::change_ground(Agents& agents, std::vector<Block> blocks) {
  if (blocks == blocks_) return;
  if (has_one_not_in(blocks, blocks_)) agents.to_check.insert_all(agents.walking);
  if (has_one_not_in(blocks_, blocks)) agents.to_reroute.insert_all(agents.diverted);
  blocks_ = std::move(blocks);
  const std::unique_ptr<const BlockedMesh> before =
      agents.swap_blocks(cut_ground(agents.whole, blocks_));
  constexpr std::size_t kGrain = 8192;
  tbb::parallel_for(tbb::blocked_range<AgentIndex>(0, agents.bodies.size(), kGrain),
                    [&](auto range) {
                      for (AgentIndex agent = range.begin(); agent < range.end(); ++agent) {
                        move_to_new_ground(agents, agent, before.get());
                      }
                    });
  reclaim_spots(agents);
}

void BlockTracker::check_routes(Agents& agents) {
  constexpr std::size_t kGrain = 256;
  agents.to_check.take(kRoutesCheckedPerStep, agents.walking, cursor_, batch_);
  if (batch_.empty()) return;
  tbb::parallel_for(tbb::blocked_range<std::size_t>(0, batch_.size(), kGrain), [&](auto range) {
    std::vector<Block> near;
    for (const AgentIndex agent : std::span(batch_).subspan(range.begin(), range.size())) {
      if (obstructs_route(agents, agent, near)) agents.to_reroute.insert(agent);
    }
  });
}

bool BlockTracker::obstructs_route(const Agents& agents, AgentIndex agent,
                                   std::vector<Block>& near) {
  const BlockedMesh* ground = agents.blocks();
  if (ground == nullptr) return false;
  const Body& body = agents.bodies[agent];
  const Walk& walk = agents.walks[agent];
  glm::vec2 low = body.at();
  glm::vec2 high = low;
  for (std::uint32_t k = walk.next; k <= walk.turn_count; ++k) {
    low = glm::min(low, walk.corner(k));
    high = glm::max(high, walk.corner(k));
  }
  ground->find_near(low, high, near);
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

bool BlockTracker::may_reach(const Agents& agents, const GroundPoint& whole_from,
                             const GroundPoint& whole_to) {
  const Mesh& whole = agents.whole;
  if (whole.component(whole_from.polygon) != whole.component(whole_to.polygon) &&
      whole.links().empty()) {
    return false;
  }
  const BlockedMesh* ground = agents.blocks();
  if (ground == nullptr) return true;
  std::uint32_t work = 0;
  std::optional<GroundPoint> from = ground->from_whole(whole_from);
  if (ground->is_blocked(*from)) from = ground->way_out(*from, INFINITY, std::nullopt, work);
  if (!from) return false;
  const GroundPoint to = ground->from_whole(whole_to);
  if (!ground->is_blocked(to)) return ground->region(to) == ground->region(*from);
  return ground->way_out(to, kGoalShiftMaxM, ground->region(*from), work).has_value();
}

void BlockTracker::serialize(Agents& agents, StateStream& stream) {
  stream.fields(cursor_, blocks_, wanted_);
  stream.require(cursor_ == 0 || cursor_ < agents.to_check.word_count(),
                 "the next route to check for blocks");
  stream.require(blocks_.size() <= kBlocksMax && (!wanted_ || wanted_->size() <= kBlocksMax),
                 "the number of blocks");
  if (stream.reading()) agents.swap_blocks(cut_ground(agents.whole, blocks_));
}

}  // namespace townsfolk::nav
