#include "server/sim/modules/director/director.h"

#include "server/sim/activity/activities.h"
#include "server/sim/modules/director/finder.h"
#include "server/sim/modules/director/holds.h"
#include "server/sim/modules/director/named_blocks.h"
#include "server/sim/modules/director/npc_control.h"
#include "server/sim/modules/director/people.h"
#include "server/sim/modules/director/player_talks.h"
#include "server/sim/modules/director/schedule_orders.h"
#include "server/sim/modules/director/stages.h"
#include "server/sim/modules/director/value_orders.h"

namespace townsfolk::sim {
namespace {

class Director final : public Module {
 public:
  explicit Director(const Services& services)
      : town_(services.town),
        agenda_(services.agenda),
        control_(services),
        holds_(town_, services.orders),
        talks_(services),
        stages_(town_, services.shows, services.orders),
        blocks_(town_, services.activities, services.orders),
        finder_(town_, services.orders) {
    add_people_orders(services, finder_);
    add_schedule_order(services);
    add_value_orders(services);
    town_.hooks.metrics.connect([this](std::vector<Metric>& metrics) { add_metrics(metrics); });
  }

 private:
  void add_metrics(std::vector<Metric>& metrics) const {
    const auto add = [&](std::string_view name, std::string_view help, Metric::Kind kind,
                         std::uint64_t value) {
      metrics.push_back({name, help, kind, static_cast<double>(value)});
    };
    add("held_npcs", "NPCs that the game holds.", Metric::Kind::kGauge, holds_.count());
    add("spawned_npcs", "Living NPCs that the game has spawned.", Metric::Kind::kGauge,
        town_.roster.spawned_count());
    add("npcs_awaiting_clock", "NPCs that a jump of the clock has not reached yet.",
        Metric::Kind::kGauge, agenda_.left_to_jump());
    add("blocks", "Blocks on the ground.", Metric::Kind::kGauge, blocks_.count());
    add("routes_round_blocks_total", "Routes that had to go round a block.", Metric::Kind::kCounter,
        town_.crowd.counters().routes_round_blocks);
  }

  Town& town_;
  const Agenda& agenda_;
  NpcControl control_;
  Holds holds_;
  PlayerTalks talks_;
  Stages stages_;
  NamedBlocks blocks_;
  Finder finder_;
};

}  // namespace

std::unique_ptr<Module> make_director(const Services& services) {
  return std::make_unique<Director>(services);
}

}  // namespace townsfolk::sim
