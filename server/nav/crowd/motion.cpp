#include "server/nav/crowd/motion.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <numeric>
#include <utility>

#include "aoi/prefetch.h"
#include "server/nav/crowd/course.h"

namespace townsfolk::nav {
namespace {

using AgentList = std::array<AgentIndex, Batch::kWords * 64>;

// Lists the batch's present agents that are due in this step, and clears their marks.
std::span<const AgentIndex> take_due(Agents& agents, const Batch& batch, AgentList& list) {
  std::uint8_t* const marks = agents.due.data();
  std::uint8_t* const end = marks + std::min(batch.end_word(agents) * 64, agents.due.size());
  std::size_t count = 0;
  for (std::uint8_t* at = marks + batch.first_word * 64;; ++at) {
    at = static_cast<std::uint8_t*>(std::memchr(at, Agents::due_mark(agents.now), end - at));
    if (at == nullptr) return std::span(list).first(count);
    *at = 0;
    const auto agent = static_cast<AgentIndex>(at - marks);
    if (!agents.present.contains(agent)) continue;
    agents.prefetch(agent);
    list[count++] = agent;
  }
}

}  // namespace

// The due agents are few and far apart in memory, so each loop prefetches what the next will read.
void move_batch(Agents& agents, const Batch& batch) {
  AgentList list;
  const std::span<const AgentIndex> due = take_due(agents, batch, list);
  for (const AgentIndex agent : due) {
    const Mesh& mesh = agents.surface(agent).mesh();
    aoi::prefetch(&mesh.data().first_edge[agents.bodies[agent].ground.polygon]);
    aoi::prefetch(agents.walks[agent].turns.data() + agents.walks[agent].next);
  }
  for (const AgentIndex agent : due) {
    const Mesh& mesh = agents.surface(agent).mesh();
    const std::span<const Edge> edges = mesh.edges(agents.bodies[agent].ground.polygon);
    aoi::prefetch(&edges.front());
    aoi::prefetch(&edges.back());
  }
  for (std::size_t word = batch.first_word; word < batch.end_word(agents); ++word) {
    if (agents.nudged.word(word) == 0) continue;
    const std::uint64_t nudged = std::exchange(agents.nudged.word(word), 0);
    for_each_in_word(word, nudged & agents.watched.word(word) & ~agents.firm.word(word),
                     [&](AgentIndex agent) {
                       if (agents.bodies[agent].mode == Mode::kStanding)
                         agents.start_shuffling(agent, true);
                     });
  }
  for (const AgentIndex agent : due) {
    if (agents.bodies[agent].mode >= Mode::kShuffling) {
      agents.changed.word(agent / 64) |= std::uint64_t{1} << (agent % 64);
      move_on(agents, agent);
    }
    plan_next_update(agents, agent);
  }
}

void sort_into_stripes(Agents& agents, const Stripes& stripes, Batch& batch) {
  const std::size_t end = batch.end_word(agents);
  // Whether a stripe sees an agent is unpredictable, so the selection is branch-free.
  AgentList picked;
  std::size_t seen_count = 0;
  for (std::size_t word = batch.first_word; word < end; ++word) {
    for_each_in_word(word, agents.watched.word(word), [&](AgentIndex agent) {
      picked[seen_count] = agent;
      seen_count += stripes.sees(agents.cells[agent]);
    });
  }
  batch.first_seen.assign(stripes.count() + 2, 0);
  for (const AgentIndex agent : std::span(picked).first(seen_count)) {
    ++batch.first_seen[stripes.that_sees(agents.cells[agent]) + 2];
  }
  std::partial_sum(batch.first_seen.begin(), batch.first_seen.end(), batch.first_seen.begin());
  batch.seen.resize(seen_count);
  for (const AgentIndex agent : std::span(picked).first(seen_count)) {
    const WatchCell cell = agents.cells[agent];
    const std::size_t word = agent / 64;
    const std::uint64_t moving = agents.walking.word(word) | agents.shuffling.word(word);
    const std::uint64_t steers = moving & std::uint64_t{stripes.owns(cell)} << (agent % 64);
    agents.changed.word(word) |= steers;
    batch.seen[batch.first_seen[stripes.that_sees(cell) + 1]++] = {agent, steers != 0};
  }
}

}  // namespace townsfolk::nav
