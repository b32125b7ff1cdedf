#include "server/sim/modules/creatures/creatures_module.h"

#include "server/sim/module/order_handlers.h"
#include "server/sim/modules/creatures/breeding.h"
#include "server/sim/modules/creatures/creature_control.h"
#include "server/sim/modules/creatures/migration.h"
#include "server/sim/modules/creatures/orders.h"
#include "server/sim/modules/creatures/reports.h"
#include "server/sim/modules/creatures/sections.h"
#include "server/sim/modules/creatures/steering.h"
#include "server/sim/modules/creatures/threats.h"

namespace townsfolk::sim::creatures {
namespace {

// Runs the creatures' work in each phase of the tick.
class CreaturesModule final : public Module {
 public:
  explicit CreaturesModule(const Services& services)
      : town_(services.town),
        ecosystem_(services.town, services.spatial, services.trees),
        thinking_(ecosystem_, services.threads) {
    town_.entities.set_control(EntityKind::kCreature, control_);
    town_.entities.set_creature_transforms([this](Slot slot) {
      const Body& body = ecosystem_.bodies.of(slot);
      return Transform{body.position_at(town_.tick), body.velocity_m_s, body.facing};
    });
    add_sections(ecosystem_);
    add_orders(ecosystem_, services.orders);
    connect_reports(ecosystem_, town_.hooks);

    Hooks& hooks = town_.hooks;
    hooks.entered.connect([this](std::span<const Slot> /*npcs*/, Entry entry) { start(entry); });
    hooks.calendar_jumped.connect([this] { ecosystem_.food.changed_until = town_.now(); });
    hooks.ticks_skipped.connect([this](proto::Tick ticks) { ecosystem_.bodies.skip(ticks); });
    hooks.wake.connect([this] { wake(); });
    hooks.decide.connect([this] { thinking_.run(); });
    hooks.move.connect([this] { move(); });
  }

 private:
  // Adds the creatures that the world file asks for and that no snapshot has brought.
  void start(Entry entry) {
    if (entry != Entry::kNewTown && entry != Entry::kReload) return;
    for (std::size_t species = 0; species < ecosystem_.rules.species.size(); ++species) {
      populate(ecosystem_, species);
    }
    if (MassBalance& balance = ecosystem_.balance; !balance.loaded) {
      balance.first_food = ecosystem_.food.total_kg();
      balance.first_bodies = ecosystem_.bodies_kg();
    }
    ecosystem_.bodies.sort(town_.tick);
    // A change of food that is set for the very moment at which a town starts is made.
    std::optional<schedule::Moment>& changed_until = ecosystem_.food.changed_until;
    if (!changed_until) changed_until = {town_.now().ms - (entry == Entry::kNewTown ? 1 : 0)};
    ecosystem_.goals.advance(town_.now());
  }

  void wake() {
    ecosystem_.goals.advance(town_.now());
    make_timed_food_changes(ecosystem_);
    if (town_.tick % kThinkTicks == 1) {
      ecosystem_.food.regrow(kThinkTicks * town_.game_s_per_tick);
      ecosystem_.neighbours.rebuild(ecosystem_.bodies, town_.tick);
    }
    hatch_due_eggs(ecosystem_);
  }

  void move() {
    if (town_.tick % kBeatTicks == 0) {
      ecosystem_.bodies.sort(town_.tick);
      threats_.step();
    }
    for (const Slot slot : steering_.step()) {
      const Creature& creature = ecosystem_.creatures[slot];
      if (creature.task == Task::kTravelling) {
        pass_point(ecosystem_, slot);
        continue;
      }
      const bool lost = creature.task == Task::kChasing && !ecosystem_.is_living(creature.other);
      ecosystem_.end_task(slot, lost ? behaviour::Status::kFailure : behaviour::Status::kSuccess);
    }
  }

  Town& town_;
  Ecosystem ecosystem_;
  Thinking thinking_;
  Steering steering_{ecosystem_};
  Threats threats_{ecosystem_};
  CreatureControl control_{ecosystem_, thinking_};
};

}  // namespace
}  // namespace townsfolk::sim::creatures

namespace townsfolk::sim {

std::unique_ptr<Module> make_creatures(const Services& services) {
  const Town& town = services.town;
  if (town.world.life && (!town.district || town.district->id == kFirstDistrict)) {
    return std::make_unique<creatures::CreaturesModule>(services);
  }
  for (const char* order : {"change_food", "set_creature_goal"}) {
    services.orders.refuse(order, "this world has no creatures: give it species and habitats");
  }
  return nullptr;
}

}  // namespace townsfolk::sim
