// An example of a module: NPCs carry lanterns, which burn the oil that the game gives them.
// docs/development.md explains it part by part.
#include <vector>

#include "examples/module/lanterns.pb.h"
#include "server/sim/module/order_checks.h"
#include "server/sim/module/order_handlers.h"
#include "server/sim/module/registry.h"
#include "server/sim/snapshot/reader.h"
#include "server/sim/values/word_handlers.h"
#include "server/world/trees/declarations.h"
#include "townsfolk/v1/order.pb.h"
#include "townsfolk/v1/request.pb.h"

namespace lanterns {
namespace {

using namespace townsfolk;
using Role = behaviour::WordInfo::Role;

constexpr std::uint32_t kOilMax = 100;

class Lanterns final : public sim::Module {
 public:
  explicit Lanterns(const sim::Services& services)
      : town_(services.town), oil_(town_.roster.slot_count()) {
    services.words.add_question("lantern_oil", [this](Slot npc, auto /*arguments*/) {
      return behaviour::Value::of_integer(oil_[npc]);
    });
    services.words.add_action("light_lantern", [this](Slot npc, auto) { return light(npc); });
    services.words.add_action("put_out_lantern",
                              [this](Slot npc, auto) { return show(npc, false); });

    services.orders.add("fill_lantern", [this](const proto::Order& order) { return fill(order); });

    town_.sections.add("lanterns")
        .npcs<Lantern>(
            [this](Slot npc, Lantern& out, sim::SnapshotWriter&) {
              out.set_oil(oil_[npc]);
              return oil_[npc] > 0;
            },
            [this](Slot npc, const Lantern& in, sim::SnapshotReader& reader) {
              oil_[npc] = reader.within(in.oil(), 0, kOilMax, "oil");
            });
    town_.hooks.leaving.connect([this](Slot npc) { oil_[npc] = 0; });
  }

 private:
  bool show(Slot npc, bool lit) { return town_.entities.set_property(npc, lit_, lit).ok(); }

  bool light(Slot npc) {
    if (town_.entities.property(npc, lit_) == proto::PropertyValue(true)) return true;
    if (oil_[npc] == 0) return false;
    --oil_[npc];
    return show(npc, true);
  }

  proto::Outcome fill(const proto::Order& order) {
    FillLantern wanted;
    if (!wanted.ParseFromString(order.message->module().payload())) {
      return sim::outcome_of(
          absl::InvalidArgumentError("the payload is damaged; send a FillLantern"));
    }
    const absl::StatusOr<Slot> npc = sim::living_npc(town_, wanted.npc_id());
    if (!npc.ok()) return sim::outcome_of(npc.status());
    const absl::Status fits = sim::check_number("oil", wanted.oil(), 0, kOilMax - oil_[*npc]);
    if (!fits.ok()) return sim::outcome_of(fits);

    oil_[*npc] += wanted.oil();
    Lantern lantern;
    lantern.set_oil(oil_[*npc]);
    auto done = std::make_shared<v1::Done>();
    done->set_module_result(lantern.SerializeAsString());
    return {.done = std::move(done)};
  }

  sim::Town& town_;
  const proto::PropertyId lit_ = world::property_id("lantern_lit");
  // Measures of oil, by slot.
  std::vector<std::uint32_t> oil_;
};

// In a cluster, the order goes to the district that has the NPC.
proto::OrderTarget to_carrier(const v1::Order& order) {
  FillLantern wanted;
  if (!wanted.ParseFromString(order.module().payload())) return {};
  return {.npc = wanted.npc_id()};
}

[[maybe_unused]] const bool kRegistered = sim::register_module({
    .name = "lanterns",
    .words = {{.name = "light_lantern", .doc = "Lights the lantern with one measure of oil."},
              {.name = "put_out_lantern", .doc = "Puts the lantern out."},
              {.name = "lantern_oil",
               .role = Role::kQuestion,
               .doc = "How many measures of oil are left.",
               .gives = behaviour::Type::Base::kInt32}},
    .properties = {{.name = "lantern_lit", .type = proto::PropertyType::kBool}},
    .orders = {{.name = "fill_lantern", .target = to_carrier}},
    .make = [](const sim::Services& services) -> std::unique_ptr<sim::Module> {
      return std::make_unique<Lanterns>(services);
    },
});

}  // namespace
}  // namespace lanterns
