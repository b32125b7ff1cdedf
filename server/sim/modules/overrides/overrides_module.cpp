#include "server/sim/modules/overrides/overrides_module.h"

#include <algorithm>

#include "server/sim/modules/overrides/overrides.h"
#include "server/sim/modules/overrides/presence.h"
#include "server/sim/modules/overrides/reviews.h"
#include "server/sim/places/opening_times.h"

namespace townsfolk::sim {
namespace {

class OverridesModule final : public Module {
 public:
  explicit OverridesModule(const Services& services)
      : overrides_(services),
        presence_(services),
        reviews_(services, [this](Slot npc, Travel travel) { return review(npc, travel); }) {
    Town& town = services.town;
    town.hooks.decide.connect([this] {
      for (const Slot npc : overrides_.take_due()) reviews_.ask(npc);
      reviews_.advance();
    });
    services.activities.control_changed.connect([this](Slot npc) {
      if (overrides_.concerns(npc) || presence_.concerns(npc)) reviews_.ask(npc);
    });
    services.activities.ground_opened.connect([this] {
      for (const Slot npc : overrides_.forget_no_ways()) reviews_.ask(npc);
    });
    services.opening_times.changed.connect([this](std::span<const PlaceId>, bool is_open) {
      if (!is_open) return;
      for (const Slot npc : overrides_.list_untaken()) reviews_.ask(npc);
    });
    // One who is absent from the start never takes room at the place of its row.
    services.activities.placing.connect([this](std::span<const Slot> npcs) {
      for (const Slot npc : npcs) presence_.review(npc, Travel::kAtOnce);
    });
    town.hooks.entered.connect(std::bind_front(&OverridesModule::on_entered, this));
  }

 private:
  bool review(Slot npc, Travel travel) {
    const bool came_or_went = presence_.review(npc, travel);
    const bool changed =
        presence_.is_absent(npc) ? overrides_.forget(npc) : overrides_.review(npc, travel);
    return came_or_went || changed;
  }

  void on_entered(std::span<const Slot> npcs, Entry entry) {
    if (entry == Entry::kNewTown) {
      for (const Slot npc : npcs) review(npc, Travel::kAtOnce);
    } else if (entry == Entry::kReload) {
      reviews_.ask_everyone(Travel::kOnFoot);
    } else if (entry != Entry::kExactRestore) {
      for (const Slot npc : npcs) reviews_.ask(npc);
    }
  }

  Overrides overrides_;
  Presence presence_;
  Reviews reviews_;
};

}  // namespace

std::unique_ptr<Module> make_overrides(const Services& services) {
  const world::World& world = services.town.world;
  const bool has_presence = std::ranges::any_of(world.people, [](const world::Group& entry) {
    return entry.present != behaviour::kNoCondition;
  });
  if (world.overrides.empty() && !has_presence) return nullptr;
  return std::make_unique<OverridesModule>(services);
}

}  // namespace townsfolk::sim
