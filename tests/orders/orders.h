#pragma once

#include <gtest/gtest.h>

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "tests/sim/scene.h"
#include "townsfolk/v1/order.pb.h"
#include "townsfolk/v1/request.pb.h"

// Orders in few words. Points are (x, z).
namespace townsfolk::sim::orders {

using Refusal = proto::Outcome::Refusal;

inline void set_point(v1::Point& point, glm::vec2 to) {
  point.set_x(to.x);
  point.set_z(to.y);
}

inline v1::Order spawn(const std::string& like, std::optional<glm::vec2> at = {},
                       const std::string& name = "") {
  v1::Order order;
  order.mutable_spawn_npc()->set_like(like);
  order.mutable_spawn_npc()->set_name(name);
  if (at) set_point(*order.mutable_spawn_npc()->mutable_position(), *at);
  return order;
}

inline v1::Order take_out(proto::NpcId npc) {
  v1::Order order;
  order.mutable_remove_npc()->set_npc_id(npc);
  return order;
}

inline v1::Order set_number(proto::NpcId npc, const std::string& name, double number) {
  v1::Order order;
  order.mutable_set_attributes()->set_npc_id(npc);
  v1::AttributeValue& value = *order.mutable_set_attributes()->add_attributes();
  value.set_name(name);
  value.set_number(number);
  return order;
}

template <typename Value>
v1::Order set_town(const std::string& name, const Value& value) {
  v1::Order order;
  v1::AttributeValue& given = *order.mutable_set_town_values()->add_values();
  given.set_name(name);
  if constexpr (std::is_same_v<Value, bool>) {
    given.set_flag(value);
  } else if constexpr (std::is_arithmetic_v<Value>) {
    given.set_number(value);
  } else {
    given.set_text(value);
  }
  return order;
}

inline v1::Order get_town(const std::string& name) {
  v1::Order order;
  order.mutable_get_town_values()->add_names(name);
  return order;
}

inline v1::Order get_attributes(proto::NpcId npc) {
  v1::Order order;
  order.mutable_get_attributes()->set_npc_id(npc);
  return order;
}

inline v1::Order set_weather(const std::string& weather) {
  v1::Order order;
  order.mutable_set_weather()->set_weather(weather);
  return order;
}

// With no value, it releases the gate.
inline v1::Order set_gate(const std::string& gate, std::optional<bool> shut) {
  v1::Order order;
  order.mutable_set_gate()->set_gate(gate);
  if (shut) order.mutable_set_gate()->set_shut(*shut);
  return order;
}

struct GivenRow {
  std::string at, go, activity;
};

inline v1::Order set_rows(proto::NpcId npc, const std::vector<GivenRow>& rows,
                          const std::string& name = "") {
  v1::Order order;
  order.mutable_set_schedule()->set_npc_id(npc);
  order.mutable_set_schedule()->set_name(name);
  for (const GivenRow& given : rows) {
    v1::SetSchedule::Row& row = *order.mutable_set_schedule()->add_rows();
    row.set_at(given.at);
    row.set_go(given.go);
    row.set_activity(given.activity);
  }
  return order;
}

inline v1::Order set_event(const std::string& place, bool open) {
  v1::Order order;
  order.mutable_set_place_event()->set_place(place);
  order.mutable_set_place_event()->set_open(open);
  return order;
}

inline v1::Order block(const std::string& name, glm::vec2 centre, float length_m, float width_m,
                       float heading_rad = 0) {
  v1::Order order;
  v1::BlockGround& ground = *order.mutable_block_ground();
  ground.set_name(name);
  set_point(*ground.mutable_centre(), centre);
  ground.set_length_m(length_m);
  ground.set_width_m(width_m);
  ground.set_heading_rad(heading_rad);
  return order;
}

inline v1::Order unblock(const std::string& name) {
  v1::Order order;
  order.mutable_unblock_ground()->set_name(name);
  return order;
}

inline v1::Order find_ids(const std::vector<proto::NpcId>& npcs) {
  v1::Order order;
  order.mutable_find_npcs()->mutable_npc_ids()->Add(npcs.begin(), npcs.end());
  return order;
}

inline v1::Order find_within(glm::vec2 centre, float radius_m) {
  v1::Order order;
  set_point(*order.mutable_find_npcs()->mutable_centre(), centre);
  order.mutable_find_npcs()->set_radius_m(radius_m);
  return order;
}

inline v1::Order hold(proto::NpcId npc, float lease_s = 0) {
  v1::Order order;
  order.mutable_hold_npc()->set_npc_id(npc);
  order.mutable_hold_npc()->set_lease_s(lease_s);
  return order;
}

inline v1::Order move_to(proto::NpcId npc, glm::vec2 to, std::optional<glm::vec2> face = {},
                         float pace = 0) {
  v1::Order order;
  v1::MoveHeldNpc& move = *order.mutable_move_held_npc();
  move.set_npc_id(npc);
  set_point(*move.mutable_to(), to);
  if (face) set_point(*move.mutable_face(), *face);
  move.set_pace(pace);
  return order;
}

inline v1::Order animate(proto::NpcId npc, const std::string& animation,
                         const std::string& line = "") {
  v1::Order order;
  order.mutable_animate_held_npc()->set_npc_id(npc);
  order.mutable_animate_held_npc()->set_animation(animation);
  order.mutable_animate_held_npc()->set_line(line);
  return order;
}

inline v1::Order release(proto::NpcId npc) {
  v1::Order order;
  order.mutable_release_npc()->set_npc_id(npc);
  return order;
}

inline v1::Order interact(proto::AvatarId avatar, proto::NpcId npc, v1::InteractionKind kind) {
  v1::Order order;
  order.mutable_interact()->set_avatar_id(avatar);
  order.mutable_interact()->set_npc_id(npc);
  order.mutable_interact()->set_kind(kind);
  return order;
}

inline v1::Order perform(proto::AvatarId avatar, bool performing = true) {
  v1::Order order;
  order.mutable_perform()->set_avatar_id(avatar);
  order.mutable_perform()->set_performing(performing);
  return order;
}

inline proto::Command command(const v1::Order& order) {
  return proto::Order{.message = std::make_shared<v1::Order>(order)};
}

// As a journal of the first release holds it.
inline proto::Command old_command(const v1::Order& order) {
  return proto::Order{.message = std::make_shared<v1::Order>(order), .from_first_release = true};
}

inline proto::Command avatar_at(proto::AvatarId avatar, glm::vec2 at) {
  return proto::PlaceAvatar{.avatar = avatar, .position = {at.x, 0, at.y}};
}

// Runs the tick that carries it out, and expects no refusal.
inline v1::Done carry_out(Scene& scene, const v1::Order& order) {
  const proto::Outcome outcome = scene.order(order);
  EXPECT_EQ(outcome.refusal, Refusal::kNone) << outcome.detail;
  return outcome.done ? *outcome.done : v1::Done();
}

// No time passes.
inline v1::Whereabouts whereabouts(Simulation& town, proto::NpcId npc) {
  const proto::Outcome outcome = town.apply({command(find_ids({npc}))}).outcomes.at(0);
  EXPECT_EQ(outcome.refusal, Refusal::kNone) << outcome.detail;
  return outcome.done ? outcome.done->npcs(0) : v1::Whereabouts();
}

inline float distance_m(const v1::Whereabouts& npc, glm::vec2 to) {
  return nav::xz_length(glm::vec2(npc.position().x(), npc.position().z()) - to);
}

// Empty while it is indoors too.
inline std::string animation_of(const Simulation& town, proto::NpcId npc) {
  for (const proto::TrueNpc& each : town.truth()) {
    if (each.npc == npc) return town.world().program.animations()[each.animation];
  }
  return "";
}

// A game minute is a second. NPC 0 walks from the inn to her stall at 09:00, 1 dances from 10:00,
// 2 sleeps at home, and 3 to 10 idle on the green, within reach of the stage.
inline constexpr const char* kFair = R"(
clock: {start: "08:59", day_length: 24min}
map: {size: [100, 100]}
greeting: {range: 0}
attributes: {wealth: 0, age: {type: ubyte, value: 30}, angry: false, cry: Fish!}
director: {spawn_room: 8, animations: [attack], texts: [Apples!]}
templates:
  sulk: [wait_until: $angry, play: stamp, say: $cry, rest]
places:
  - {name: inn, at: [10, 10]}
  - {name: house, at: [90, 10], indoors: true}
  - {name: stall, at: [50, 10], capacity: 1}
  - {name: green, at: [32, 60], radius: 4}
  - {name: wings, at: [50, 63]}
  - name: stage
    at: [50, 60]
    slots: {ring: 6, radius: 5}
    event: {when: dance, reach: 25, invite: watch, willingness: 1}
schedules:
  barfly: [{at: 0:00, go: inn, do: idle}]
people:
  - {role: merchant, name: Ada, home: house, schedule: [{at: 8:00, go: inn, do: idle}, {at: 9:00, go: stall, do: keep_stall}, {at: 12:00, go: home, do: sleep}]}
  - {role: dancer, schedule: [{at: 8:00, go: wings, do: idle, interruptible: false}, {at: 10:00, go: stage, do: dance}]}
  - {role: sleeper, home: house, schedule: [{at: 0:00, go: home, do: sleep}]}
  - {role: idler, count: 8, schedule: [{at: 0:00, go: green, do: idle}]}
)";

}  // namespace townsfolk::sim::orders
