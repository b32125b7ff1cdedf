#include "server/sim/modules/gates/gates.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "server/sim/activity/activities.h"
#include "server/sim/activity/obstacles.h"
#include "server/sim/behaviour/behaviour_trees.h"
#include "server/sim/module/order_checks.h"
#include "server/sim/module/order_handlers.h"
#include "server/sim/values/conditions.h"
#include "server/world/trees/template_library.h"
#include "townsfolk/v1/order.pb.h"

namespace townsfolk::sim {
namespace {

// The numbers that a gate's hidden town value holds. Saves keep them.
enum class Forcing : std::uint8_t { kNone = 0, kShut = 1, kOpen = 2 };

class GatesModule final : public Module {
 public:
  explicit GatesModule(const Services& services)
      : town_(services.town),
        activities_(services.activities),
        conditions_(services.conditions),
        gates_(town_.world.gates),
        shut_out_counts_(gates_.size()) {
    services.orders.add("set_gate",
                        [this](const proto::Order& order) { return outcome_of(force(order)); });
    if (gates_.empty()) return;
    for (const world::Gate& gate : gates_) {
      forcings_.push_back(&*code().town_values.find(world::forced_gate_value(gate.name)));
      if (gate.shut == behaviour::kNoCondition) continue;
      reads_clock_ |= std::ranges::any_of(code().conditions[gate.shut].town_parts,
                                          &behaviour::Condition::TownPart::reads_clock);
    }
    connect();
    services.trees.shut_out.connect([this](Slot npc, std::size_t gate) {
      note_shut_out(npc, gate, town_.stations.place(npc));
    });
  }

 private:
  void connect() {
    town_.date.changed.connect([this] { may_have_changed_ = true; });
    town_.values.changed.connect([this] { may_have_changed_ = true; });
    town_.hooks.entered.connect([this](auto, Entry entry) { start(entry); });
    town_.hooks.decide.connect([this] {
      if (std::exchange(may_have_changed_, false) || reads_clock_) change_to(wanted());
    });
    town_.hooks.metrics.connect(std::bind_front(&GatesModule::add_metrics, this));
    activities_.stranded.connect(std::bind_front(&GatesModule::note_stranded, this));
    town_.entities.derive_property(town_.world.shut_gates_property,
                                   [this](Slot) -> proto::PropertyValue { return shut_names(); });
    town_.sections.add("gates").exact([this](StateStream& stream) { stream.fields(shut_); });
  }

  const behaviour::Code& code() const { return town_.world.program.code(); }
  bool is_shut(std::size_t gate) const { return (shut_ & nav::gate_bit(gate)) != 0; }

  Forcing forcing_of(std::size_t gate) const {
    return static_cast<Forcing>(town_.values.get(forcings_[gate]->second).integer);
  }

  bool should_be_shut(std::size_t gate) {
    if (forcing_of(gate) != Forcing::kNone) return forcing_of(gate) == Forcing::kShut;
    const behaviour::ConditionId condition = gates_[gate].shut;
    return condition != behaviour::kNoCondition &&
           conditions_.holds(condition, kNoSlot, town_.now());
  }

  nav::GateSet wanted() {
    nav::GateSet shut = 0;
    for (std::size_t gate = 0; gate < gates_.size(); ++gate) {
      if (should_be_shut(gate)) shut |= nav::gate_bit(gate);
    }
    return shut;
  }

  void start(Entry entry) {
    if (entry == Entry::kNewTown) change_to(wanted());
    if (entry != Entry::kReload) return;
    // The trace has told of these gates before.
    shut_ = wanted();
    town_.crowd.set_shut_gates(shut_);
  }

  // The director's module has helped the stranded earlier in this tick, so they try again only
  // after the crowd has stepped with an opening.
  void change_to(nav::GateSet shut) {
    const nav::GateSet changed = std::exchange(shut_, shut) ^ shut;
    if (changed == 0) return;
    town_.crowd.set_shut_gates(shut);
    if ((changed & ~shut) != 0) activities_.retry_stranded();
    town_.entities.mark_property_changed(Properties::kWorld, town_.world.shut_gates_property);
    for (std::size_t gate = 0; gate < gates_.size(); ++gate) {
      if ((changed & nav::gate_bit(gate)) == 0) continue;
      town_.note(kNoSlot, is_shut(gate) ? "gate_shut" : "gate_opened",
                 {{"gate", gates_[gate].name},
                  {"by", forcing_of(gate) == Forcing::kNone ? "condition" : "director"}});
    }
  }

  absl::Status force(const proto::Order& order) {
    if (gates_.empty()) {
      return absl::FailedPreconditionError(
          "this world has no gates; add one under 'gates' in the world file");
    }
    const v1::SetGate& given = order.message->set_gate();
    const auto found = std::ranges::find(gates_, given.gate(), &world::Gate::name);
    if (found == gates_.end()) return unknown_name("gate", given.gate(), names_in(~nav::GateSet{}));
    Forcing forcing = Forcing::kNone;
    if (given.has_shut()) forcing = given.shut() ? Forcing::kShut : Forcing::kOpen;
    town_.values.set(*forcings_[found - gates_.begin()],
                     behaviour::Value::of_integer(static_cast<int>(forcing)),
                     TownValues::cause_of_set(order.is_repeated));
    return absl::OkStatus();
  }

  std::vector<std::string_view> names_in(nav::GateSet set) const {
    std::vector<std::string_view> names;
    for (std::size_t gate = 0; gate < gates_.size(); ++gate) {
      if ((set & nav::gate_bit(gate)) != 0) names.emplace_back(gates_[gate].name);
    }
    return names;
  }

  std::string shut_names() const { return fmt::to_string(fmt::join(names_in(shut_), ",")); }

  void note_stranded(Slot npc, PlaceId place) {
    const std::optional<std::size_t> gate = gate_before(town_, npc, place);
    if (!gate) return;
    note_shut_out(npc, *gate, place);
    go_and_wait_at(npc, gates_[*gate].block);
  }

  // The NPC stays where it is if it is near already, or can reach neither side of the gate.
  void go_and_wait_at(Slot npc, const nav::Block& gate) {
    constexpr float kBeforeM = 6;
    constexpr float kSpreadM = 4;
    const nav::GroundPoint here = town_.position(npc);
    if (glm::distance(here.position, gate.centre) <= kBeforeM + kSpreadM) return;
    Random random(town_.world.seed, town_.roster.shared_id_of(npc), purpose("shut out"));
    for (const float side : {1.0F, -1.0F}) {
      const glm::vec3 across = glm::vec3(-gate.axis.y, 0, gate.axis.x) * side;
      const std::optional<nav::GroundPoint> beside = town_.mesh.nearest(gate.centre + across, 1);
      if (!beside) continue;
      const nav::GroundPoint spot = town_.mesh.random_point_near(
          town_.mesh.trace(*beside, nav::xz(gate.centre + across * kBeforeM)).end, kSpreadM,
          random);
      if (town_.crowd.may_reach(npc, here, spot)) return town_.crowd.go(npc, {spot, 1, kBeforeM});
    }
  }

  void note_shut_out(Slot npc, std::size_t gate, PlaceId place) {
    ++shut_out_counts_[gate];
    if (!town_.recording) return;
    town_.note(npc, "shut_out",
               {{"gate", gates_[gate].name}, {"place", town_.world.places[place].name}});
  }

  void add_metrics(std::vector<Metric>& metrics) const {
    const auto add = [&](std::string_view name, std::string_view help, Metric::Kind kind,
                         const auto& value_of) {
      for (std::size_t gate = 0; gate < gates_.size(); ++gate) {
        metrics.push_back(
            {name, help, kind, static_cast<double>(value_of(gate)), {"gate", gates_[gate].name}});
      }
    };
    // The districts' gauges are added up.
    if (!town_.district || town_.district->id == kFirstDistrict) {
      add("gate_shut", "1 while a gate is shut.", Metric::Kind::kGauge,
          [&](std::size_t gate) { return is_shut(gate); });
      add("gate_forced", "1 while the director forces a gate shut or open.", Metric::Kind::kGauge,
          [&](std::size_t gate) { return forcing_of(gate) != Forcing::kNone; });
    }
    add("shut_out_total", "Times that a gate kept an NPC from where its row or its template goes.",
        Metric::Kind::kCounter, [&](std::size_t gate) { return shut_out_counts_[gate]; });
  }

  Town& town_;
  Activities& activities_;
  Conditions& conditions_;
  const std::vector<world::Gate>& gates_;
  // The next two are by gate.
  std::vector<const TownValues::Variable*> forcings_;
  std::vector<std::uint64_t> shut_out_counts_;
  bool reads_clock_ = false;
  // The date or a town value has changed since the conditions were tested.
  bool may_have_changed_ = true;
  nav::GateSet shut_ = 0;
};

}  // namespace

std::unique_ptr<Module> make_gates(const Services& services) {
  return std::make_unique<GatesModule>(services);
}

}  // namespace townsfolk::sim
