#include "server/sim/director/director.h"

#include <string>
#include <utility>

#include "server/sim/director/encounters.h"
#include "server/sim/director/finder.h"
#include "server/sim/director/given_schedules.h"
#include "server/sim/director/holds.h"
#include "server/sim/director/named_blocks.h"
#include "server/sim/director/people.h"
#include "server/sim/director/stages.h"
#include "server/sim/errands.h"
#include "townsfolk/v1/order.pb.h"
#include "townsfolk/v1/request.pb.h"

namespace townsfolk::sim {
namespace {

class Director final : public Faculty {
 public:
  explicit Director(const Core& core) : core_(core) {}

  void start(const Faculty* previous) override {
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

  void witness(const proto::Order& given) override {
    if (given.message->has_remove_npc())
      holds_.forget_creature(given.message->remove_npc().npc_id());
    // A goal takes the place of a schedule that was given.
    if (!given.message->has_set_goal()) return;
    schedules_.forget(core_.town.roster.slot_of(given.message->set_goal().npc_id()).value());
  }

  std::optional<proto::Outcome> obey(const proto::Order& given) override {
    const v1::Order& order = *given.message;
    switch (order.kind_case()) {
      case v1::Order::kSpawnNpc:
        return spawn(order.spawn_npc(), given.from_first_release);
      case v1::Order::kRemoveNpc:
        return outcome_of(remove_npc(core_, order.remove_npc(), given.from_first_release));
      case v1::Order::kSetAttributes:
        return outcome_of(set_attributes(core_, order.set_attributes()));
      case v1::Order::kSetSchedule:
        return outcome_of(schedules_.obey(order.set_schedule()));
      case v1::Order::kSetPlaceEvent:
        return outcome_of(stages_.obey(order.set_place_event()));
      case v1::Order::kBlockGround:
        return outcome_of(blocks_.obey(order.block_ground()));
      case v1::Order::kUnblockGround:
        return outcome_of(blocks_.obey(order.unblock_ground()));
      case v1::Order::kFindNpcs:
        return find(order.find_npcs());
      case v1::Order::kHoldNpc:
        return outcome_of(holds_.obey(order.hold_npc()));
      case v1::Order::kMoveHeldNpc:
        return outcome_of(holds_.obey(order.move_held_npc()));
      case v1::Order::kAnimateHeldNpc:
        return outcome_of(holds_.obey(order.animate_held_npc()));
      case v1::Order::kReleaseNpc:
        return outcome_of(holds_.obey(order.release_npc()));
      case v1::Order::kInteract:
        return outcome_of(encounters_.obey(order.interact()));
      case v1::Order::kPerform:
        return outcome_of(stages_.obey(order.perform()));
      default:
        return std::nullopt;
    }
  }

  void decide() override {
    encounters_.advance();
    stages_.watch_players();
    // In this order, so that the stranded are helped only once the crowd knows of an opening.
    core_.errands.help_stranded();
    blocks_.tell_crowd();
  }

  void react(const Stirrings& stirrings) override { holds_.advance(stirrings.detours); }

  void measure(std::vector<Measure>& measures) const override {
    const auto add = [&](std::string_view name, std::string_view help, Measure::Kind kind,
                         std::uint64_t value) {
      measures.push_back({name, help, kind, static_cast<double>(value)});
    };
    const Town& town = core_.town;
    add("held_npcs", "NPCs that the game holds.", Measure::Kind::kGauge, holds_.count());
    add("spawned_npcs", "Living NPCs that the game has spawned.", Measure::Kind::kGauge,
        town.roster.spawned_count());
    add("blocks", "Blocks on the ground.", Measure::Kind::kGauge, blocks_.count());
    add("routes_round_blocks_total", "Routes that had to go round a block.",
        Measure::Kind::kCounter, town.crowd.counters().routes_round_blocks);
  }

  void carry_shared_state(StateStream& stream) override {
    stream.carry(holds_, blocks_, schedules_, stages_, encounters_);
  }

  void carry_traveller(NpcId npc, StateStream& stream) override {
    holds_.carry_traveller(npc, stream);
    schedules_.carry_traveller(npc, stream);
  }

  bool is_tied(NpcId npc) const override {
    return core_.errands.borrower_of(npc) == Borrower::kPlayer;
  }

 private:
  proto::Outcome spawn(const v1::SpawnNpc& order, bool from_first_release) {
    const absl::StatusOr<NpcId> npc = spawn_npc(core_, order, from_first_release);
    auto done = std::make_shared<v1::Done>();
    if (npc.ok()) finder_.describe(*npc, *done->add_npcs());
    return outcome_of(npc.status(), std::move(done));
  }

  proto::Outcome find(const v1::FindNpcs& order) const {
    auto page = std::make_shared<v1::Done>();
    const absl::Status status = finder_.find(order, *page);
    return outcome_of(status, std::move(page));
  }

  const Core& core_;
  PlaceNames names_{core_.town.world};
  Holds holds_{core_};
  NamedBlocks blocks_{core_};
  GivenSchedules schedules_{core_, names_};
  Stages stages_{core_, names_};
  Encounters encounters_{core_};
  Finder finder_{core_, holds_, names_};
};

}  // namespace

std::unique_ptr<Faculty> make_director(const Core& core) {
  return std::make_unique<Director>(core);
}

}  // namespace townsfolk::sim
