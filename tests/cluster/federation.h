#pragma once

#include <functional>
#include <map>
#include <memory>
#include <vector>

#include "server/cluster/lease/log_entry.h"
#include "server/cluster/replication/neighbours.h"
#include "server/sim/district/border.h"
#include "server/sim/district/value_sharing.h"
#include "server/sim/simulation.h"
#include "townsfolk/v1/request.pb.h"

namespace townsfolk::sim {

// Districts side by side along x, in one thread. Every message between them is encoded and decoded.
class Federation {
 public:
  Federation(std::shared_ptr<const world::World> rules, int columns) : world(std::move(rules)) {
    const nav::Bounds& box = world->mesh->bounds();
    layout = {nav::xz(box.low), nav::xz(box.high), {columns, 1}};
    for (DistrictId id = 0; id < layout.count(); ++id) {
      districts.push_back(std::make_unique<Simulation>(world, options_of(id)));
    }
    commands.resize(districts.size());
    changes.resize(districts.size());
  }

  Options options_of(DistrictId id) const {
    return {.threads = 1, .record_trace = true, .district = District{layout, id}};
  }

  void tick() {
    for (DistrictId id = 0; id < districts.size(); ++id) {
      changes[id] = districts[id]->tick(std::exchange(commands[id], {}));
    }
    if (after_tick) after_tick();
    for (DistrictId id = 0; id < districts.size(); ++id) tell_others(id);
  }

  void run(int ticks) {
    while (ticks-- > 0) tick();
  }

  proto::Outcome order(DistrictId district, const v1::Order& message) {
    commands[district].emplace_back(proto::Order{1, std::make_shared<v1::Order>(message)});
    tick();
    return changes[district].outcomes.at(0);
  }

  // Throws unless exactly one district has the NPC.
  DistrictId district_of(proto::NpcId npc) const {
    std::vector<DistrictId> found;
    for (DistrictId id = 0; id < districts.size(); ++id) {
      if (districts[id]->border().has(npc)) found.push_back(id);
    }
    if (found.size() != 1) throw std::logic_error("an NPC is lost or doubled");
    return found.front();
  }

  Explanation explain(proto::NpcId npc) const { return districts[district_of(npc)]->explain(npc); }

  v1::Explanation explain_modules(proto::NpcId npc) const {
    v1::Explanation explanation;
    districts[district_of(npc)]->explain_modules(npc, explanation);
    return explanation;
  }

  std::shared_ptr<const world::World> world;
  Layout layout;
  std::vector<std::unique_ptr<Simulation>> districts;
  // Each district's commands for its next tick.
  std::vector<std::vector<proto::Command>> commands;
  // Each district's changes in its last tick.
  std::vector<proto::Changes> changes;
  DistrictSet open = DistrictSet().set();
  bool tells_of_fringes = true;
  int crossings = 0;
  // Called after each tick, before any NPC is handed over.
  std::function<void()> after_tick;
  std::function<void(Traveller&, DistrictId to)> on_the_way;

 private:
  template <typename Message>
  static Message by_wire(const Message& message) {
    return cluster::decode<Message>(cluster::encode(message));
  }

  void tell_others(DistrictId from) {
    Border& border = districts[from]->border();
    border.admit_waiting();
    for (auto& [to, traveller] : border.send_off(open)) {
      if (on_the_way) on_the_way(traveller, to);
      districts[to]->border().admit(
          by_wire(cluster::LogEntry{.travellers = {traveller}}).travellers.at(0));
      ++crossings;
    }
    const BorderReport fringe =
        by_wire(cluster::BorderUpdate{from, border.take_border_report()}).fringe;
    const std::vector<std::byte> values = border.town_values().take_report();
    for (DistrictId to = 0; to < districts.size() && tells_of_fringes; ++to) {
      if (to == from) continue;
      districts[to]->border().town_values().hear(values);
      districts[to]->border().hear(from, share_of_report(fringe, {layout, to}));
      districts[to]->border().hear_of_full_places(from, border.full_places());
    }
  }
};

}  // namespace townsfolk::sim
