#include "server/sim/format_1/migration.h"

#include "server/sim/format_1/parts.h"

namespace townsfolk::sim::format_1 {
namespace {

// A save has this mark after the core's part, and after each module's.
void read_end_mark(Decoder& in) {
  constexpr std::uint32_t kEndMark = 0x2e444e45;
  Decoder::require(in.read<std::uint32_t>() == kEndMark, "the length of a part");
}

// `migrate` takes a Decoder, and must read all its bytes.
template <typename Migrate>
Snapshot make_snapshot(std::span<const std::byte> stored, const WorldIndex& index,
                       const Migrate& migrate) {
  Snapshot snapshot;
  SnapshotWriter writer(index,
                        [&](std::span<const std::byte> piece) { snapshot.add_pieces(piece); });
  Decoder in(stored, writer);
  migrate(in);
  Decoder::require(in.at_end(), "its length");
  writer.finish(0);
  return snapshot;
}

}  // namespace

Snapshot migrate_save(std::span<const std::byte> body, const WorldIndex& index,
                      bool keeps_creatures) {
  return make_snapshot(body, index, [&](Decoder& in) {
    in.read_head_of_save();
    StoredTown town = read_core(in);
    read_end_mark(in);
    if (in.world.goals) {
      skip_shared_goals(in);
      migrate_goals(in, town);
      read_end_mark(in);
    }
    if (in.world.life && keeps_creatures) {
      migrate_creatures(in, town);
      read_end_mark(in);
    }
    if (in.world.minds) {
      migrate_minds(in, town);
      read_end_mark(in);
    }
    migrate_director(in, town);
    read_end_mark(in);
    migrate_decisions(in, town);
    write_npcs(in, town);
    write_shows(in.writer, town);
  });
}

Snapshot migrate_traveller(const Traveller& traveller, const WorldIndex& index) {
  return make_snapshot(traveller.state, index, [&](Decoder& in) {
    in.require_same_build(traveller.build);
    const bool is_spawned = traveller.id >= in.world.npc_count();
    Decoder::require(
        is_spawned ? traveller.entry < in.world.people.size() : in.world.is_living(traveller.id),
        "the id of an NPC");
    StoredTown town{.tick = traveller.tick};
    StoredNpc& npc = town.npcs.emplace_back();
    npc.id = traveller.id;
    npc.group = is_spawned ? &in.world.people[traveller.entry] : &in.world.group_of(npc.id);
    read_traveller_core(in, town);
    if (in.world.goals) migrate_goals(in, town);
    if (in.world.minds) migrate_traveller_mind(in, town);
    migrate_traveller_orders(in, town);
    write_npcs(in, town);
  });
}

}  // namespace townsfolk::sim::format_1
