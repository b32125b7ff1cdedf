#include "tests/state/borough.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <stdexcept>
#include <string>

#include "tests/sim/scene.h"
#include "tests/support/files.h"
#include "townsfolk/v1/order.pb.h"

namespace townsfolk::sim::borough {
namespace {

// Two fields, joined by a door and by a gate.
std::string level() {
  std::string text = "type octile\nheight 30\nwidth 60\nmap\n";
  for (int row = 0; row < 30; ++row) {
    std::string line(60, '.');
    if (row != 14 && row != 15 && (row < 25 || row > 28)) line[30] = line[31] = '@';
    text += line + '\n';
  }
  return text;
}

// Orders keep to one NPC for a while, so that a hold is followed by what needs one.
proto::NpcId someone(const Simulation& town, const std::optional<glm::vec3>& near, Random random) {
  std::vector<std::pair<float, proto::NpcId>> npcs;
  town.visit_records([&](const NpcRecord& record) {
    if (record.creature) return;
    npcs.emplace_back(near ? nav::distance_between(*near, record.position) : 0, record.id);
  });
  return near ? std::ranges::min(npcs).second : npcs[random.below(npcs.size())].second;
}

void set_point(v1::Point& point, float x, float z) {
  point.set_x(x);
  point.set_z(z);
}

void set_any_point(v1::Point& point, Random& random) {
  const float x = random.between(2, 58);
  set_point(point, x, random.between(2, 28));
}

void order_schedule(proto::NpcId npc, Random& random, v1::SetSchedule& order) {
  const auto add_row = [&](const char* at, const char* go, const char* activity) {
    v1::SetSchedule::Row& row = *order.add_rows();
    row.set_at(at);
    row.set_go(go);
    row.set_activity(activity);
  };
  order.set_npc_id(npc);
  const std::uint32_t kind = random.below(3);
  if (kind == 0) order.set_name("commuter");
  if (kind != 1) return;
  add_row("7:00", "bench", "sit");
  add_row("9:10", "stage", "dance");
}

void order_ground(Random& random, v1::Order& order) {
  const std::string name = std::array{"door", "gate", "cart"}[random.below(3)];
  if (random.below(2) == 0) return order.mutable_unblock_ground()->set_name(name);
  v1::BlockGround& block = *order.mutable_block_ground();
  block.set_name(name);
  set_point(*block.mutable_centre(), 31, name == "door" ? 15 : 27);
  if (name == "cart") set_any_point(*block.mutable_centre(), random);
  block.set_length_m(6);
  block.set_width_m(name == "cart" ? 2 : 6);
}

void order_hold(proto::NpcId npc, Random& random, v1::Order& order) {
  switch (random.below(5)) {
    case 0:
      order.mutable_move_held_npc()->set_npc_id(npc);
      order.mutable_move_held_npc()->set_teleport(random.below(2) == 0);
      return set_any_point(*order.mutable_move_held_npc()->mutable_to(), random);
    case 1:
      order.mutable_animate_held_npc()->set_npc_id(npc);
      return order.mutable_animate_held_npc()->set_animation("sit");
    case 2:
      return order.mutable_release_npc()->set_npc_id(npc);
    default:
      order.mutable_hold_npc()->set_npc_id(npc);
      return order.mutable_hold_npc()->set_lease_s(8);
  }
}

void order_player(const Simulation& town, Random& random, v1::Order& order) {
  const std::vector<proto::PlaceAvatar> avatars = town.avatars();
  const proto::PlaceAvatar avatar = avatars.empty() ? proto::PlaceAvatar() : avatars.front();
  if (random.below(3) == 0) {
    order.mutable_perform()->set_avatar_id(avatar.avatar);
    return order.mutable_perform()->set_performing(random.below(2) == 0);
  }
  v1::Interact& interact = *order.mutable_interact();
  interact.set_avatar_id(avatar.avatar);
  interact.set_npc_id(someone(town, avatar.position, random));
  interact.set_kind(static_cast<v1::InteractionKind>(1 + random.below(3)));
  interact.set_text("apple");
}

void order_faculty(proto::NpcId npc, Random& random, v1::Order& order) {
  switch (random.below(4)) {
    case 0:
      order.mutable_set_goal()->set_npc_id(npc);
      order.mutable_set_goal()->add_targets()->set_attribute("wealth");
      return order.mutable_set_goal()->mutable_targets(0)->set_at_least(30);
    case 1:
      order.mutable_emit_stimulus()->set_name("bang");
      return set_any_point(*order.mutable_emit_stimulus()->mutable_position(), random);
    case 2:
      order.mutable_set_creature_goal()->set_species("minnow");
      return order.mutable_set_creature_goal()->set_spawn_at("pond");
    default:
      order.mutable_change_food()->set_habitat("pond");
      return order.mutable_change_food()->set_add_kg(2);
  }
}

void order_anything(const Simulation& town, proto::NpcId npc, Random& random, v1::Order& order) {
  switch (random.below(16)) {
    case 0:
      order.mutable_spawn_npc()->set_like(random.below(2) == 0 ? "commuter" : "crier");
      if (random.below(2) == 0) return;
      return set_any_point(*order.mutable_spawn_npc()->mutable_position(), random);
    case 1:
      return order.mutable_remove_npc()->set_npc_id(npc);
    case 2:
      order.mutable_set_attributes()->set_npc_id(npc);
      order.mutable_set_attributes()->add_attributes()->set_name("calls");
      return order.mutable_set_attributes()->mutable_attributes(0)->set_number(7);
    case 3:
      order.mutable_set_place_event()->set_place("stage");
      return order.mutable_set_place_event()->set_open(random.below(3) > 0);
    case 4:
    case 5:
      return order_schedule(npc, random, *order.mutable_set_schedule());
    case 6:
    case 7:
      return order_ground(random, order);
    case 8:
    case 9:
      return order_player(town, random, order);
    case 10:
    case 11:
    case 12:
      return order_hold(npc, random, order);
    default:
      return order_faculty(npc, random, order);
  }
}

proto::Order some_order(const Simulation& town, std::uint64_t seed, Random& random) {
  auto order = std::make_shared<v1::Order>();
  const proto::NpcId npc = someone(town, std::nullopt, Random(seed, town.current_tick() / 100, 1));
  order_anything(town, npc, random, *order);
  return {.message = order};
}

}  // namespace

std::shared_ptr<const world::World> load(Faculties faculties, Edits edits,
                                         std::shared_ptr<const world::World> previous,
                                         world::Inventories earlier) {
  static const test::ScratchFolder cache;
  setenv("TOWNSFOLK_CACHE", cache.path().c_str(), 1);
  std::string text = test::read_file("tests/state/borough.yaml");
  if (faculties == Faculties::kAll) text += test::read_file("tests/state/borough_faculties.yaml");
  std::string map = level();
  for (const auto& edit : edits) {
    if (absl::StrReplaceAll({edit}, &text) + absl::StrReplaceAll({edit}, &map) == 0) {
      throw std::logic_error(absl::StrCat("nothing to edit: ", edit.first));
    }
  }
  return world_from(text, {{"borough.map", map}}, std::move(previous), std::move(earlier));
}

Script meddling(std::uint64_t seed) {
  return [seed](const Simulation& town) {
    const proto::Tick tick = town.current_tick();
    Random random(seed, tick, purpose("meddling"));
    std::vector<proto::Command> commands;
    for (proto::AvatarId id = 1; id <= 2; ++id) {
      const float angle = 0.01F * tick * id;
      const glm::vec3 at(id == 1 ? 15 : 46, 0, 15);
      if (random.below(200) == 0) {
        commands.emplace_back(proto::RemoveAvatar{id});
      } else if (random.below(2) == 0) {
        const glm::vec3 offset(4 * std::cos(angle), 0, 4 * std::sin(angle));
        commands.emplace_back(proto::PlaceAvatar{id, at + offset, {}, {1, 0}, 5});
      }
    }
    if (random.below(5) == 0) commands.emplace_back(some_order(town, seed, random));
    if (random.below(150) == 0) {
      commands.emplace_back(
          proto::SetDetail{static_cast<proto::SetDetail::Level>(random.below(4))});
    }
    if (random.below(400) == 0) {
      const bool nudge = random.below(3) > 0;
      const double second = nudge ? town.now().time_s() - 60 : 7.5 * 3600 + random.below(3 * 3600);
      commands.emplace_back(proto::SetClock{{town.now().day() + (nudge ? 0 : 1), second}});
    }
    return commands;
  };
}

}  // namespace townsfolk::sim::borough
