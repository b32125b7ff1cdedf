#pragma once

#include <absl/container/btree_map.h>

#include <array>
#include <cstddef>
#include <deque>
#include <span>
#include <vector>

#include "cognition/behaviour/runner.h"
#include "server/sim/entity/alarms.h"
#include "server/sim/modules/creatures/goals.h"
#include "server/sim/modules/creatures/kin.h"
#include "server/sim/modules/creatures/pastures.h"
#include "server/sim/town/town.h"

namespace townsfolk::sim::fauna {

enum class Fate : std::uint8_t { kOldAge, kStarved, kEaten, kEmigrated, kRemoved };
// The natural fates, which the census counts. The last fate is the director's doing.
inline constexpr std::array<std::string_view, 4> kFateNames = {"old_age", "starved", "eaten",
                                                               "emigrated"};

// Eggs that have been laid.
struct Clutch {
  Brood brood;
  Nest nest;
  double mass_kg = 0;
  Acquaintance mother;

  void serialize(StateStream& stream) { stream.fields(brood, nest, mass_kg, mother); }
};

// What there is of one species, and what has befallen it since the first start or the last reload.
struct Stock {
  std::uint32_t population = 0;
  std::vector<std::uint32_t> by_habitat;
  std::deque<Clutch> clutches;  // In the order in which they hatch.
  std::uint64_t born = 0;
  std::uint64_t capped = 0;
  std::array<std::uint64_t, kFateNames.size()> lost{};
  std::array<std::uint64_t, kMotiveNames.size()> migrations{};
  // Only a metric, so it is not saved.
  std::uint64_t removed = 0;
};

// The state that every part of the creatures' tick reads.
struct Wildlife {
  explicit Wildlife(Town& its_town);

  double now_s() const { return town.elapsed_game_s(); }
  const world::Species& kind_of(Slot slot) const { return rules.species[creatures[slot].species]; }
  const world::Habitat& habitat_of(Slot slot) const {
    return rules.habitats[bodies.of(slot).habitat];
  }
  glm::vec3 position(Slot slot) const { return bodies.of(slot).position_at(town.tick); }
  bool is_living(Acquaintance who) const {
    return who.id != proto::kNoNpc && creatures[who.slot].id == who.id;
  }
  std::optional<Slot> find(proto::NpcId id) const;
  Random draw(Slot slot, std::uint64_t use) const {
    return {town.world.seed, creatures[slot].id, use, static_cast<std::uint64_t>(town.tick)};
  }
  behaviour::Instance tree_of(Slot slot);
  std::span<const std::byte> mind_of(Slot slot) const {
    return std::span(minds).subspan(slot * mind_bytes, mind_bytes);
  }

  // With the libido that a goal to spawn gives.
  Vitals vitals(Slot slot) const;
  bool may_mate(Slot slot, const life::Drives& drives) const;
  // Walls block the sight of those on the ground.
  bool perceives(const Body& body, glm::vec3 point) const;
  // Where it would take a brood. Eggs need room there.
  std::optional<Nest> nest_for(Slot slot, bool needs_room) const;
  bool is_in_cover(world::HabitatId habitat, glm::vec3 point) const;
  double bodies_kg() const;
  // Sets the point that its body goes to, and the tick at which it gives up. Set its speed first.
  void aim_at(Slot slot, glm::vec3 point);

  // The rest change more than one creature's share, so they are not for the threads that think.

  // It needs an id, and its species must be under its cap. It thinks at the next chance.
  Slot add(const Creature& creature, Body body);
  // Its body turns into food, unless it has emigrated or been removed.
  void remove(Slot slot, Fate fate);
  // Takes it off any link, and counts it in that habitat. Its body does not move.
  void enter_habitat(Slot slot, world::HabitatId habitat);
  void end_task(Slot slot, behaviour::Status status);
  // Test `town.recording` first. The creature's habitat is added to the fields.
  void note(Slot slot, std::string_view event, std::vector<Note::Field> fields = {});

  void serialize(StateStream& stream);

  Town& town;
  const world::LifeRules& rules;
  base::HugeVector<Creature> creatures;
  absl::btree_map<proto::NpcId, Slot> slots;  // Of the living.
  std::vector<Slot> free_slots;
  // For each slot, its attributes and then its running tree.
  std::size_t mind_bytes = 0;
  std::vector<std::byte> minds;
  Bodies bodies;
  Kin kin;
  Alarms alarms;
  Ledger ledger;
  Pastures pastures;
  Goals goals;
  std::vector<Stock> stocks;
  std::vector<std::array<std::uint32_t, world::kSitesMax>> clutches_at;  // By habitat, then site.
  std::uint64_t tree_faults = 0;

  // What this tick has yet to publish.
  std::vector<Slot> arrived;
  std::vector<Acquaintance> shown;
  std::vector<proto::Disappearance> departed;
  std::vector<proto::NpcEvent> events;
  // Creatures that an order gave a new anchor, and whether that was a teleport.
  std::vector<std::pair<Acquaintance, bool>> reanchored;
  // The slots that were freed since the sentinel lists last heard.
  std::vector<Slot> vacated;
};

}  // namespace townsfolk::sim::fauna
