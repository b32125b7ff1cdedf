#include "server/sim/modules/minds/mind.h"

#include <algorithm>
#include <utility>

namespace townsfolk::sim {

MindPool::MindPool(Town& its_town)
    : town(its_town), rules(*its_town.world.minds), index_of_(its_town.roster.slot_count(), kNone) {
  std::size_t count = 0;
  for (const world::Group& group : town.world.groups)
    count += rules.characters[group.role] ? group.count : 0;
  minds_.reserve(count);
}

Mind* MindPool::add(Slot npc) {
  const proto::NameId role = town.roster.group_of(npc).role;
  const std::optional<world::Character>& character = rules.characters[role];
  if (!character) return nullptr;
  if (Mind* old = find(npc)) remove(*old);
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
  mind.motives_at_s = town.elapsed_game_s();
  for (std::size_t motive = 0; motive < emotion::kMotiveCount; ++motive) {
    mind.motives[motive] = character->motives[motive].drive.start;
  }
  return &mind;
}

void MindPool::remove(Mind& mind) {
  free_.push_back(std::exchange(index_of_[mind.npc], kNone));
  mind = {};
}

void MindPool::draw_personality(Mind& mind) const {
  Random random(town.world.seed, mind.id, purpose("personality"));
  mind.personality = character(mind).personality.varied(character(mind).personality_spread, random);
}

float MindPool::draw(const variation::Cloud& cloud, Random& random) const {
  return rules.clouds.on ? cloud.draw(random).value
                         : std::clamp(cloud.expected, cloud.least, cloud.most);
}

void MindPool::serialize_order(StateStream& stream) {
  const std::size_t living = living_count();
  const std::size_t count = stream.item_count(minds_.size());
  stream.require(count >= minds_.size() && count <= index_of_.size(), "the number of minds");
  if (stream.reading()) minds_.resize(count);
  for (std::uint32_t index = 0; index < count; ++index) {
    const Slot npc = stream.value(minds_[index].npc);
    if (npc == kNoSlot || npc == minds_[index].npc) continue;
    stream.require(holds(npc), "the owner of a mind");
    const std::uint32_t other = std::exchange(index_of_[npc], index);
    std::swap(minds_[index], minds_[other]);
    if (minds_[other].npc != kNoSlot) index_of_[minds_[other].npc] = other;
  }
  stream.fields(free_);
  if (!stream.reading()) return;
  stream.require(free_.size() == count - living, "the number of free minds");
  std::vector<bool> listed(count);
  for (const std::uint32_t index : free_) {
    stream.require(index < count && minds_[index].npc == kNoSlot && !listed[index], "a free mind");
    listed[index] = true;
  }
}

}  // namespace townsfolk::sim
