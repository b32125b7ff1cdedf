#include "server/sim/modules/minds/mind.h"

#include <algorithm>

#include "aoi/prefetch.h"

namespace townsfolk::sim {

MindPool::MindPool(Town& its_town, bool is_large_town)
    : town(its_town),
      rules(*its_town.world.minds),
      is_large_town_(is_large_town),
      summaries_(its_town.roster.slot_count()),
      minds_(its_town.roster.slot_count()),
      copies_(its_town.roster.slot_count(), [this](Slot npc, Mind& out) {
        if (minds_[npc]) out = *minds_[npc];
      }) {}

void MindPool::prefetch(Slot npc) const {
  const auto* bytes = reinterpret_cast<const std::byte*>(minds_[npc].get());
  if (bytes == nullptr) return;
  for (std::size_t at = 0; at < sizeof(Mind); at += base::kCacheLineBytes)
    aoi::prefetch(bytes + at);
  aoi::prefetch(bytes + sizeof(Mind) - 1);
}

Mind* MindPool::add(Slot npc) {
  const proto::NameId role = town.roster.group_of(npc).role;
  if (!rules.characters[role]) return nullptr;
  remove(npc);
  ++living_count_;
  summaries_[npc] = {.role = role, .exists = true};
  minds_[npc] = std::make_unique<Mind>();
  Mind& mind = *minds_[npc];
  mind.npc = npc;
  mind.id = town.roster.id_of(npc);
  mind.role = role;
  mind.motives_at_s = town.elapsed_game_s();
  for (std::size_t motive = 0; motive < emotion::kMotiveCount; ++motive)
    mind.motives[motive] = character(mind).motives[motive].drive.start;
  return &mind;
}

void MindPool::remove(Slot npc) {
  if (edit(npc) == nullptr) return;
  --living_count_;
  summaries_[npc] = {};
  minds_[npc].reset();
}

void MindPool::draw_personality(Mind& mind) const {
  Random random(town.world.seed, mind.id, purpose("personality"));
  mind.personality = character(mind).personality.varied(character(mind).personality_spread, random);
}

void MindPool::note_foe(Slot npc) {
  summaries_[npc].may_have_foe = true;
  may_have_foes_.store(true, std::memory_order_relaxed);
}

float MindPool::draw(const variation::Cloud& cloud, Random& random) const {
  return rules.clouds.on ? cloud.draw(random).value
                         : std::clamp(cloud.expected, cloud.least, cloud.most);
}

}  // namespace townsfolk::sim
