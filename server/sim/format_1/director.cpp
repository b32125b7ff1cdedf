// What the game had ordered in version 1: holds, blocks, and talks with players.
#include "server/sim/format_1/parts.h"
#include "server/sim/modules/director/director.pb.h"

namespace townsfolk::sim::format_1 {
namespace {

// Every lease of version 1 counted all ticks.
saved::Hold read_hold(Decoder& in) {
  saved::Hold out;
  out.set_lease_ticks(in.tick());
  out.set_end_tick(in.tick());
  if (in.flag()) SnapshotWriter::write(in.vec2(), *out.mutable_face());
  in.skip<bool[2]>();  // Whether it moves or is stranded, which its detour shows too.
  return out;
}

// The core's part has the same animation and the same goal.
void skip_animation_and_goal(Decoder& in) {
  in.animation();
  if (in.flag()) in.goal();
}

void migrate_holds(Decoder& in, StoredTown& town) {
  in.writer.begin_section("holds", kSectionVersion);
  const std::uint32_t holds = in.count();
  for (std::uint32_t hold = 0; hold < holds; ++hold) {
    const proto::NpcId npc = town.read_npc(in).id;
    in.writer.add_npc(npc, read_hold(in));
  }
  for (std::uint32_t hold = 0; hold < holds; ++hold) skip_animation_and_goal(in);
}

void migrate_blocks(Decoder& in) {
  saved::Blocks out;
  in.list([&] {
    saved::Blocks::Block& block = *out.add_blocks();
    block.set_name(in.text());
    SnapshotWriter::write(in.vec3(), *block.mutable_centre());
    SnapshotWriter::write(in.vec2(), *block.mutable_axis());
    block.set_half_length_m(in.read<float>());
    block.set_half_width_m(in.read<float>());
  });
  in.skip<bool[2]>();  // What the crowd has yet to be told.
  in.writer.begin_section("blocks", kSectionVersion);
  in.writer.add_town(out);
}

void migrate_player_talks(Decoder& in, StoredTown& town) {
  in.writer.begin_section("talks", kSectionVersion);
  in.list([&] {
    const StoredNpc& npc = town.read_npc(in);
    saved::PlayerTalk out;
    out.set_avatar(in.read<std::uint32_t>());
    out.set_end_tick(in.tick());
    if (npc.has_detour("player_talk")) in.writer.add_npc(npc.id, out);
  });
}

}  // namespace

void migrate_director(Decoder& in, StoredTown& town) {
  migrate_holds(in, town);
  migrate_blocks(in);
  // The orders that gave schedules. The core's part has the schedules themselves.
  in.list([&] {
    town.read_npc(in);
    in.byte_list();
  });
  // The shows that the game opened, and those of players. The core's part has them as guests.
  in.skip_list<std::uint32_t>();
  in.skip_list<std::uint32_t[2]>();
  migrate_player_talks(in, town);
}

void migrate_traveller_orders(Decoder& in, StoredTown& town) {
  in.writer.begin_section("holds", kSectionVersion);
  if (in.flag()) {
    in.writer.add_npc(town.npcs.at(0).id, read_hold(in));
    skip_animation_and_goal(in);
  }
  if (in.flag()) in.byte_list();  // The order that gave its schedule.
}

}  // namespace townsfolk::sim::format_1
