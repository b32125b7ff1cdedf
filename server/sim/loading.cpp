#include "server/sim/loading.h"

#include <algorithm>

#include "server/sim/format_1/migration.h"
#include "server/sim/snapshot/reader.h"
#include "server/sim/snapshot/save_file.h"
#include "server/sim/source_digest.h"
#include "server/sim/town/town_snapshot.h"

namespace townsfolk::sim {
namespace {

using Scope = Sections::Scope;

// Exact state means the same only to the same source code, in the same world. The result is not 0.
std::uint64_t exact_fingerprint(const Town& town) {
  const std::uint64_t hash = combine(source_digest(), town.index.world_fingerprint());
  return combine(hash, town.entities.slot_count()) | 1;
}

Snapshot take_snapshot(const Town& town, const TownSnapshot::Contents& contents) {
  Snapshot snapshot;
  TownSnapshot(town, contents).write(std::bind_front(&Snapshot::add_pieces, &snapshot));
  return snapshot;
}

// Loads every NPC that the snapshot's roster admits.
void load_whole(Town& town, SnapshotReader& reader, Scope scope) {
  std::vector<Slot> living;
  Sections::Npcs npcs = town.roster.only({});
  npcs.slot_of = std::bind_front(&Roster::slot_of, &town.roster);
  npcs.slots = [&] {
    if (living.size() != town.roster.living_count()) living = town.roster.living();
    return std::span<const Slot>(living);
  };
  town.sections.load(reader, scope, npcs);
}

std::vector<Slot> returning_npcs(const Roster& earlier, const world::Recovery& recovery) {
  std::vector<Slot> npcs;
  for (const proto::NpcId id : recovery.npcs) {
    if (const std::optional<Slot> npc = earlier.slot_of(id)) npcs.push_back(*npc);
  }
  // A world with too little room kept the first of the spawned, in the order of their slots.
  std::uint32_t spawned = 0;
  for (const Slot npc : earlier.living()) {
    if (earlier.id_of(npc) < proto::kFirstSpawnedId) continue;
    if (recovery.entries.contains(earlier.group_of(npc).entry) ||
        ++spawned > recovery.spawned_kept) {
      npcs.push_back(npc);
    }
  }
  return npcs;
}

// Lists the NPCs of the earlier town of whom something is to be taken back, if they have stayed.
std::vector<Slot> npcs_with_lost_state(const Roster& earlier, const world::Recovery& recovery) {
  if (recovery.attributes.empty() && recovery.minds.empty()) return {};
  std::vector<Slot> npcs = earlier.living();
  if (!recovery.attributes.empty()) return npcs;
  std::erase_if(npcs,
                [&](Slot npc) { return !recovery.minds.contains(earlier.group_of(npc).entry); });
  return npcs;
}

}  // namespace

void save_town(const Town& town, const SaveSink& sink, const RecordVisitor& visit,
               Snapshot* durable) {
  write_save(sink, [&](const SaveSink& body) {
    const auto write_piece = [&](std::span<const std::byte> piece) {
      if (durable != nullptr) durable->add_durable_piece(piece);
      body(piece);
    };
    TownSnapshot(town, {.has_records = visit != nullptr})
        .write(write_piece, exact_fingerprint(town), visit);
  });
}

SaveWriter capture_town(std::shared_ptr<const Town> town, Cut::Buffers& buffers, bool has_records) {
  struct Captured {
    Captured(std::shared_ptr<const Town> kept, Cut::Buffers& buffers, bool has_records)
        : town(std::move(kept)), snapshot(*town, {.has_records = has_records}, buffers) {}

    std::shared_ptr<const Town> town;
    TownSnapshot snapshot;
  };
  return [captured = std::make_shared<Captured>(std::move(town), buffers, has_records)](
             const SaveSink& sink, const RecordVisitor& visit) {
    write_save(sink, [&](const SaveSink& body) {
      captured->snapshot.write(body, exact_fingerprint(*captured->town), visit);
    });
  };
}

std::uint64_t hash_town(const Town& town) {
  std::uint64_t hash = 0;
  TownSnapshot(town, {}).write(
      [&](std::span<const std::byte> piece) { hash = hash_bytes(piece, hash); });
  return hash;
}

void populate_town(Town& town) {
  town.roster.admit_file_npcs();
  for (const Slot npc : town.roster.living()) town.add_entity(npc, Entities::Cause::kTownStarted);
}

Entry restore_town(Town& town, std::span<const std::byte> save) {
  const SaveBody body = open_save(save);
  Snapshot snapshot;
  if (body.version == 1) {
    const bool keeps_creatures = !town.district || town.district->id == kFirstDistrict;
    snapshot = format_1::migrate_save(body.bytes, town.index, keeps_creatures);
  } else {
    snapshot.view_pieces(body.bytes);
  }
  for (const auto& [name, section] : snapshot.sections) {
    if (town.sections.has(name)) continue;
    throw DamagedState(
        "the state has a section " + world::quote(name) +
        " that this town lacks; use the world and the program that saved it, with its modules");
  }
  if (!snapshot.is_complete || !snapshot.sections.contains("town") ||
      !snapshot.sections.contains("roster")) {
    throw DamagedState("the state ends too soon");
  }
  SnapshotReader reader(town.index, snapshot);
  reader.exact = snapshot.exact_fingerprint == exact_fingerprint(town);
  load_whole(town, reader, reader.exact ? Scope::kWithExact : Scope::kTownAndNpcs);
  return reader.exact ? Entry::kExactRestore : Entry::kReload;
}

Snapshot read_traveller(const Traveller& traveller, const WorldIndex& index) {
  if (traveller.build != kSaveVersion) {
    return format_1::migrate_traveller(
        {traveller.id, traveller.tick, traveller.entry, traveller.build, traveller.state}, index);
  }
  Snapshot snapshot;
  snapshot.view_pieces(traveller.state);
  return snapshot;
}

void reload_town(Town& town, const Town& previous, const Snapshot* state) {
  Snapshot taken;
  if (state == nullptr) taken = take_snapshot(previous, {Scope::kTownAndNpcs});
  SnapshotReader reader(town.index, state != nullptr ? *state : taken);
  reader.previous_world = &previous.world;
  load_whole(town, reader, Scope::kTownAndNpcs);
}

std::vector<Slot> recover(Town& town, const Town& earlier, const world::Recovery& recovery) {
  const auto load = [&](Scope scope, std::span<const Slot> from, std::span<const Slot> into) {
    const Snapshot snapshot = take_snapshot(earlier, {scope, from, &recovery});
    SnapshotReader reader(town.index, snapshot);
    reader.previous_world = &earlier.world;
    if (scope == Scope::kRecoverable) reader.recovery = &recovery;
    town.sections.load(reader, scope, town.roster.only(into));
  };
  if (!recovery.attributes.empty() || !recovery.minds.empty() || !recovery.species_kept.empty()) {
    load(Scope::kRecoverable, npcs_with_lost_state(earlier.roster, recovery), town.roster.living());
  }
  const world::EntryMatch match = match_entries(earlier.world.identities, town.world.identities);
  std::vector<Slot> leaving;
  std::vector<Slot> returned;
  for (const Slot npc : returning_npcs(earlier.roster, recovery)) {
    const proto::NpcId id = earlier.roster.id_of(npc);
    const std::uint32_t entry =
        match.new_of[earlier.roster.group_of(npc).entry].value_or(UINT32_MAX);
    if (town.roster.slot_of(id) || !town.roster.is_of_this_world(id, entry)) continue;
    if (id >= proto::kFirstSpawnedId && !town.roster.has_spare_slot()) continue;
    leaving.push_back(npc);
    returned.push_back(town.roster.admit(id, entry, earlier.roster.name_of(npc)));
    town.add_entity(returned.back(), Entities::Cause::kHandOver);
  }
  std::ranges::sort(returned);
  if (!returned.empty()) load(Scope::kNpcs, leaving, returned);
  return returned;
}

}  // namespace townsfolk::sim
