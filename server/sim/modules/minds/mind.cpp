#include "server/sim/modules/minds/mind.h"

#include <algorithm>

namespace townsfolk::sim {

MindPool::MindPool(Town& its_town)
    : town(its_town), rules(*its_town.world.minds), index_of_(its_town.roster.slot_count(), kNone) {
  std::size_t count = 0;
  for (const world::Group& group : town.world.groups)
    count += rules.characters[group.role] ? group.count : 0;
  minds_.reserve(count);
}

Mind* MindPool::add(NpcId npc) {
  const proto::NameId role = town.roster.group_of(npc).role;
  const std::optional<world::Character>& kind = rules.characters[role];
  if (!kind) return nullptr;
  if (free_.empty()) {
    free_.push_back(minds_.size());
    minds_.emplace_back();
  }
  index_of_[npc] = free_.back();
  free_.pop_back();
  Mind& mind = minds_[index_of_[npc]];
  mind.npc = npc;
  mind.id = town.roster.id_of(npc);
  mind.role = role;
  mind.activity = town.replicator.shown(npc).activity;
  mind.motives_at_s = town.elapsed_game_s();
  Random random(town.world.seed, mind.id, purpose("personality"));
  mind.personality = kind->personality.varied(kind->personality_spread, random);
  for (std::size_t motive = 0; motive < emotion::kMotiveCount; ++motive) {
    mind.motives[motive] = kind->motives[motive].drive.start;
  }
  return &mind;
}

Mind& MindPool::find_or_blank(NpcId npc) {
  if (Mind* mind = find(npc)) return *mind;
  blank_.npc = npc;
  blank_.id = town.roster.id_of(npc);
  blank_.stirred_from = nav::xz(town.position(npc).position);
  return blank_;
}

void MindPool::remove(Mind& mind) {
  free_.push_back(std::exchange(index_of_[mind.npc], kNone));
  mind = {};
}

float MindPool::vary(const variation::Cloud& cloud, Random& random) const {
  return rules.clouds.on ? cloud.draw(random).value
                         : std::clamp(cloud.expected, cloud.least, cloud.most);
}

}  // namespace townsfolk::sim
