#include "server/sim/modules/director/director.h"

#include <string>
#include <utility>

#include "server/sim/activity/activities.h"
#include "server/sim/modules/director/encounters.h"
#include "server/sim/modules/director/finder.h"
#include "server/sim/modules/director/given_schedules.h"
#include "server/sim/modules/director/holds.h"
#include "server/sim/modules/director/named_blocks.h"
#include "server/sim/modules/director/people.h"
#include "server/sim/modules/director/stages.h"
#include "townsfolk/v1/order.pb.h"
#include "townsfolk/v1/request.pb.h"

namespace townsfolk::sim {
namespace {

class Director final : public Module {
 public:
  explicit Director(const Services& services) : services_(services) {}

  void start(const Module* previous) override {
    if (previous == nullptr) return;
    const auto& before = static_cast<const Director&>(*previous);
    blocks_.inherit(before.blocks_);
    holds_.inherit(before.holds_);
    schedules_.inherit(before.schedules_);
    stages_.inherit(before.stages_);
  }

  void remove(NpcId npc) override {
    holds_.forget(npc);
    schedules_.forget(npc);
    encounters_.forget(npc);
  }

  void extra_tick() override { holds_.extend_real_time_leases(1); }
  void ticks_skipped(proto::Tick ticks) override { holds_.extend_real_time_leases(ticks); }

  void on_applied(const proto::Order& given) override {
    if (given.message->has_remove_npc())
      holds_.forget_creature(given.message->remove_npc().npc_id());
    // A goal takes the place of a schedule that was given.
    if (!given.message->has_set_goal()) return;
    schedules_.forget(services_.town.roster.slot_of(given.message->set_goal().npc_id()).value());
  }

  std::optional<proto::Outcome> handle(const proto::Order& given) override {
    const v1::Order& order = *given.message;
    switch (order.kind_case()) {
      case v1::Order::kSpawnNpc:
        return spawn(order.spawn_npc(), given.from_first_release);
      case v1::Order::kRemoveNpc:
        return outcome_of(remove_npc(services_, order.remove_npc(), given.from_first_release));
      case v1::Order::kSetAttributes:
        return outcome_of(set_attributes(services_, order.set_attributes()));
      case v1::Order::kSetSchedule:
        return outcome_of(schedules_.handle(order.set_schedule()));
      case v1::Order::kSetPlaceEvent:
        return outcome_of(stages_.handle(order.set_place_event()));
      case v1::Order::kBlockGround:
        return outcome_of(blocks_.handle(order.block_ground()));
      case v1::Order::kUnblockGround:
        return outcome_of(blocks_.handle(order.unblock_ground()));
      case v1::Order::kFindNpcs:
        return find(order.find_npcs());
      case v1::Order::kHoldNpc:
        return outcome_of(holds_.handle(order.hold_npc()));
      case v1::Order::kMoveHeldNpc:
        return outcome_of(holds_.handle(order.move_held_npc()));
      case v1::Order::kAnimateHeldNpc:
        return outcome_of(holds_.handle(order.animate_held_npc()));
      case v1::Order::kReleaseNpc:
        return outcome_of(holds_.handle(order.release_npc()));
      case v1::Order::kInteract:
        return outcome_of(encounters_.handle(order.interact()));
      case v1::Order::kPerform:
        return outcome_of(stages_.handle(order.perform()));
      default:
        return std::nullopt;
    }
  }

  void decide() override {
    encounters_.advance();
    stages_.watch_players();
    // In this order, so that the stranded are helped only once the crowd knows of an opening.
    services_.activities.help_stranded();
    blocks_.tell_crowd();
  }

  void react(const TickEvents& tick_events) override { holds_.advance(tick_events.detours); }

  void measure(std::vector<Metric>& measures) const override {
    const auto add = [&](std::string_view name, std::string_view help, Metric::Kind kind,
                         std::uint64_t value) {
      measures.push_back({name, help, kind, static_cast<double>(value)});
    };
    const Town& town = services_.town;
    add("held_npcs", "NPCs that the game holds.", Metric::Kind::kGauge, holds_.count());
    add("spawned_npcs", "Living NPCs that the game has spawned.", Metric::Kind::kGauge,
        town.roster.spawned_count());
    add("blocks", "Blocks on the ground.", Metric::Kind::kGauge, blocks_.count());
    add("routes_round_blocks_total", "Routes that had to go round a block.", Metric::Kind::kCounter,
        town.crowd.counters().routes_round_blocks);
  }

  void serialize_shared(StateStream& stream) override {
    stream.fields(holds_, blocks_, schedules_, stages_, encounters_);
  }

  void carry_traveller(NpcId npc, StateStream& stream) override {
    holds_.carry_traveller(npc, stream);
    schedules_.carry_traveller(npc, stream);
  }

  bool is_tied(NpcId npc) const override {
    return services_.activities.borrower_of(npc) == Borrower::kPlayer;
  }

 private:
  proto::Outcome spawn(const v1::SpawnNpc& order, bool from_first_release) {
    const absl::StatusOr<NpcId> npc = spawn_npc(services_, order, from_first_release);
    auto done = std::make_shared<v1::Done>();
    if (npc.ok()) finder_.describe(*npc, *done->add_npcs());
    return outcome_of(npc.status(), std::move(done));
  }

  proto::Outcome find(const v1::FindNpcs& order) const {
    auto page = std::make_shared<v1::Done>();
    const absl::Status status = finder_.find(order, *page);
    return outcome_of(status, std::move(page));
  }

  const Services& services_;
  PlaceNames names_{services_.town.world};
  Holds holds_{services_};
  NamedBlocks blocks_{services_};
  GivenSchedules schedules_{services_, names_};
  Stages stages_{services_, names_};
  Encounters encounters_{services_};
  Finder finder_{services_, holds_, names_};
};

}  // namespace

std::unique_ptr<Module> make_director(const Services& services) {
  return std::make_unique<Director>(services);
}

}  // namespace townsfolk::sim
