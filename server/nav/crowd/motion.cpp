#include "server/nav/crowd/motion.h"

#include <algorithm>
#include <array>
#include <utility>

#include "aoi/prefetch.h"
#include "server/nav/crowd/course.h"

namespace townsfolk::nav {
namespace {

// Switches an agent between watched and unwatched. Unless it is an unwatched walker, its position
// is that of step `at`.
void toggle_watch(Agents& agents, AgentIndex agent, std::uint32_t at) {
  const bool watched = !agents.watched.contains(agent);
  agents.watched.assign(agent, watched);
  if (agents.walking.contains(agent)) {
    watched ? walk_watched(agents, agent, at) : walk_unwatched(agents, agent, at);
    agents.cells[agent] = agents.watch_map.cell_at(agents.bodies[agent].ground.position);
  }
  // While it was unwatched, the agent may have stopped on top of another.
  if (watched && agents.bodies[agent].mode == Mode::kStanding) agents.start_shuffling(agent, false);
}

void follow_watch(Agents& agents, std::size_t word) {
  const std::size_t first = word * 64;
  const std::size_t count = std::min<std::size_t>(64, agents.cells.size() - first);
  std::uint64_t watched = 0;
  for (std::size_t bit = 0; bit < count; ++bit) {
    watched |= std::uint64_t{agents.watch_map.watches(agents.cells[first + bit])} << bit;
  }
  // An agent that is making way finishes that first.
  const std::uint64_t free = agents.present.word(word) & ~agents.shuffling.word(word);
  for_each_in_word(word, (watched ^ agents.watched.word(word)) & free,
                   [&](AgentIndex agent) { toggle_watch(agents, agent, agents.now - 1); });
}

[[gnu::always_inline]] inline void note_cell(Agents& agents, AgentIndex agent, const Body& body,
                                             bool watched) {
  const WatchCell cell = agents.watch_map.cell_at(body.ground.position);
  agents.cells[agent] = cell;
  if (agents.watch_map.watches(cell) != watched && body.mode != Mode::kShuffling) [[unlikely]] {
    toggle_watch(agents, agent, agents.now);
  }
}

void coast(const Mesh& mesh, Body& body, int ticks) {
  glm::vec3& position = body.ground.position;
  position.x += body.velocity.x * (kStepS * ticks);
  position.z += body.velocity.y * (kStepS * ticks);
  if (!mesh.is_flat()) position.y = mesh.height(body.ground.polygon, body.at());
  body.coast_ticks -= ticks;
}

void move_watched(Agents& agents, std::size_t word, std::uint64_t movers) {
  std::uint64_t moved = 0;
  for_each_in_word(word, movers, [&](AgentIndex agent) {
    Body& body = agents.bodies[agent];
    if (body.velocity == glm::vec2(0) && body.mode != Mode::kCrossing) return;
    moved |= std::uint64_t{1} << (agent % 64);
    if (body.coast_ticks > 0) [[likely]] {
      coast(agents.mesh(), body, 1);
    } else {
      step_with_checks(agents, agent);
    }
    note_cell(agents, agent, body, true);
  });
  agents.changed.word(word) |= moved;
}

// The due agents are few and far apart in memory, so each loop prefetches what the next will read.
void move_unwatched(Agents& agents, std::span<AgentIndex> due) {
  std::size_t careful = 0;
  for (const AgentIndex agent : due) {
    Body& body = agents.bodies[agent];
    const auto ticks = static_cast<std::uint8_t>(agents.now - body.moved_at);
    if (body.coast_ticks >= ticks + kLongStepTicks) {
      coast(agents.mesh(), body, ticks);
      body.moved_at += ticks;
      body.due_at = body.moved_at + kLongStepTicks;
      note_cell(agents, agent, body, false);
      continue;
    }
    due[careful++] = agent;
    aoi::prefetch(&agents.walks[agent]);
    aoi::prefetch(&agents.walks[agent].id);
    aoi::prefetch(&agents.mesh().data().first_edge[body.ground.polygon]);
  }
  for (const AgentIndex agent : due.first(careful)) {
    const Walk& walk = agents.walks[agent];
    aoi::prefetch(walk.turns.get() + walk.next);
    aoi::prefetch(agents.mesh().edges(agents.bodies[agent].ground.polygon).data());
  }
  for (const AgentIndex agent : due.first(careful)) {
    take_long_step(agents, agent, agents.now);
    note_cell(agents, agent, agents.bodies[agent], false);
  }
}

}  // namespace

void move_batch(Agents& agents, bool watch_changed, const Batch& batch) {
  const std::size_t end = batch.end_word(agents);
  std::array<AgentIndex, Batch::kWords * 64> due;
  std::size_t due_count = 0;
  for (std::size_t word = batch.first_word; word < end; ++word) {
    if (watch_changed) follow_watch(agents, word);
    const std::uint64_t nudged = std::exchange(agents.nudged.word(word), 0);
    for_each_in_word(word, nudged & agents.watched.word(word), [&](AgentIndex agent) {
      if (agents.bodies[agent].mode == Mode::kStanding) agents.start_shuffling(agent, true);
    });
    const std::uint64_t due_now = agents.due[agents.now % kLongStepTicks].word(word);
    agents.changed.word(word) |= due_now;
    for_each_in_word(word, due_now, [&](AgentIndex agent) {
      aoi::prefetch(&agents.bodies[agent]);
      due[due_count++] = agent;
    });
    const std::uint64_t active = agents.walking.word(word) | agents.shuffling.word(word);
    move_watched(agents, word, active & agents.watched.word(word));
  }
  move_unwatched(agents, std::span(due).first(due_count));
}

void sort_into_stripes(const Agents& agents, const Stripes& stripes, Batch& batch) {
  const std::size_t end = batch.end_word(agents);
  // Whether a stripe sees an agent is unpredictable, so the selection is branch-free.
  std::array<AgentIndex, Batch::kWords * 64> picked;
  std::size_t seen_count = 0;
  for (std::size_t word = batch.first_word; word < end; ++word) {
    for_each_in_word(word, agents.watched.word(word), [&](AgentIndex agent) {
      picked[seen_count] = agent;
      seen_count += stripes.sees(agents.cells[agent]);
    });
  }
  for (const AgentIndex agent : std::span(picked).first(seen_count)) {
    batch.seen_by[stripes.that_sees(agents.cells[agent])].push_back(agent);
  }
}

}  // namespace townsfolk::nav
