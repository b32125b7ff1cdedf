#include "tests/whole/random_requests.h"

#include <cmath>

namespace townsfolk::whole {
namespace {

void fill_point(Dice& dice, v1::Point& point) {
  point.set_x(dice.one_in(20) ? dice.pick({NAN, INFINITY, -1e9F}) : dice.between(0, 48));
  point.set_z(dice.between(0, 40));
}

const char* any_place(Dice& dice) {
  return dice.pick({"plaza", "stage", "bandstand", "stall", "house", "nowhere"});
}

void fill_borrowing(Dice& dice, proto::NpcId npc, v1::Order& order) {
  const std::uint32_t kind = dice.below(8);
  if (kind < 3) {
    order.mutable_hold_npc()->set_npc_id(npc);
    order.mutable_hold_npc()->set_lease_s(dice.pick({0.05F, 1.0F, 4.0F, -1.0F}));
  } else if (kind < 6) {
    v1::MoveHeldNpc& move = *order.mutable_move_held_npc();
    move.set_npc_id(npc);
    if (!dice.one_in(5)) fill_point(dice, *move.mutable_to());
    move.set_teleport(dice.one_in(3));
    move.set_pace(dice.pick({0.0F, 3.0F}));
  } else if (kind == 6) {
    order.mutable_animate_held_npc()->set_npc_id(npc);
    order.mutable_animate_held_npc()->set_animation(dice.pick({"dance", "", "no such"}));
    order.mutable_animate_held_npc()->set_line("Halt!");
  } else {
    order.mutable_release_npc()->set_npc_id(npc);
  }
}

void fill_schedule(Dice& dice, proto::NpcId npc, v1::SetSchedule& schedule) {
  schedule.set_npc_id(npc);
  if (dice.one_in(3)) return;
  v1::SetSchedule::Row& row = *schedule.add_rows();
  row.set_at("00:00");
  row.set_go(any_place(dice));
  row.set_activity(dice.pick({"dance", "stroll", "keep_stall", "sleep"}));
}

void fill_ground(Dice& dice, v1::Order& order) {
  const char* const name = dice.pick({"cart", "gate"});
  if (dice.one_in(2)) {
    order.mutable_unblock_ground()->set_name(name);
    return;
  }
  v1::BlockGround& block = *order.mutable_block_ground();
  block.set_name(name);
  fill_point(dice, *block.mutable_centre());
  block.set_length_m(dice.pick({3.0F, 12.0F, 100.0F}));
  block.set_width_m(2);
  block.set_heading_rad(dice.between(0, 3));
}

}  // namespace

v1::Order random_order(Dice& dice, proto::NpcId npc, const std::string& fresh_name) {
  v1::Order order;
  switch (dice.below(20)) {
    case 0:
    case 1:
      order.mutable_spawn_npc()->set_like(
          dice.pick({"idler", "merchant", "dancer", "pilgrim", "nobody"}));
      order.mutable_spawn_npc()->set_name(fresh_name);
      if (dice.one_in(2)) fill_point(dice, *order.mutable_spawn_npc()->mutable_position());
      break;
    case 2:
      order.mutable_remove_npc()->set_npc_id(npc);
      break;
    case 3:
    case 4:
      fill_schedule(dice, npc, *order.mutable_set_schedule());
      break;
    case 5:
      order.mutable_set_place_event()->set_place(any_place(dice));
      order.mutable_set_place_event()->set_open(!dice.one_in(3));
      break;
    case 6:
      fill_ground(dice, order);
      break;
    case 7:
      order.mutable_emit_stimulus()->set_name("bang");
      fill_point(dice, *order.mutable_emit_stimulus()->mutable_position());
      break;
    case 8:
      order.mutable_change_food()->set_habitat("pond");
      order.mutable_change_food()->set_set_share(dice.between(0, 1.2F));
      break;
    case 9:
      order.mutable_interact()->set_avatar_id(dice.below(5));
      order.mutable_interact()->set_npc_id(npc);
      order.mutable_interact()->set_kind(static_cast<v1::InteractionKind>(dice.below(4)));
      break;
    case 10:
      order.mutable_find_npcs()->set_place(any_place(dice));
      break;
    default:
      fill_borrowing(dice, dice.one_in(4) ? dice.below(kFileNpcIds) : npc, order);
  }
  return order;
}

v1::Order mark_order(proto::NpcId npc, std::uint32_t mark) {
  v1::Order order;
  order.mutable_set_attributes()->set_npc_id(npc);
  v1::AttributeValue& value = *order.mutable_set_attributes()->add_attributes();
  value.set_name("mark");
  value.set_number(mark);
  return order;
}

v1::Request random_request(Dice& dice, proto::NpcId npc) {
  v1::Request request;
  switch (dice.below(9)) {
    case 0:
    case 1:
      request.mutable_set_clock()->set_time_of_day(
          dice.pick({"05:58", "10:00", "10:03", "19:58", "23:59", "teatime"}));
      if (dice.one_in(3)) request.mutable_set_clock()->set_day(dice.below(400));
      break;
    case 2:
    case 3:
    case 4:
      request.mutable_set_pace()->set_paused(dice.one_in(4));
      request.mutable_set_pace()->set_speed(dice.pick({0U, 1U, 1U, 3U}));
      break;
    case 5:
      request.mutable_step()->set_ticks(dice.below(30));
      break;
    case 6:
      request.mutable_explain()->set_npc(std::to_string(npc));
      break;
    case 7:
      request.mutable_density();
      break;
    default:
      request.mutable_census();
  }
  return request;
}

}  // namespace townsfolk::whole
