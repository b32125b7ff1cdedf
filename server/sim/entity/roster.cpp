#include "server/sim/entity/roster.h"

#include <absl/strings/match.h>
#include <absl/strings/numbers.h>

#include <algorithm>
#include <utility>

#include "server/nav/crowd/crowd.h"

namespace townsfolk::sim {

using world::NpcId;
using world::PlaceId;

Roster::Roster(const world::World& world, const Roster* previous)
    : world_(world),
      file_slots_(world.npc_count()),
      living_(file_slots_ + world.spawn_room),
      spawned_(world.spawn_room) {
  for (const NpcId npc : world.living_npcs()) {
    if (previous != nullptr && npc < previous->file_slots_ && !previous->living_[npc]) continue;
    living_[npc] = true;
    ++living_count_;
  }
  for (NpcId npc = file_slots_; npc < slot_count(); ++npc) free_.push_back(npc);
  if (previous != nullptr) inherit(*previous);
}

void Roster::inherit(const Roster& previous) {
  former_file_slots_ = previous.file_slots_;
  next_id_ = previous.next_id_;
  if (previous.slots_.empty()) return;
  absl::flat_hash_map<std::string_view, PlaceId> places;
  for (PlaceId id = 0; id < world_.places.size(); ++id) places.emplace(world_.places[id].name, id);
  const world::EntryMatch match = match_entries(previous.world_.identities, world_.identities);
  for (NpcId old = previous.file_slots_; old < previous.slot_count() && !free_.empty(); ++old) {
    if (!previous.living_[old]) continue;
    const std::optional<std::uint32_t> entry = match.new_of[previous.spawned(old).entry];
    if (!entry) continue;
    Spawned stayer = previous.spawned(old);
    stayer.entry = *entry;
    stayer.former_slot = old;
    const PlaceId old_home = std::exchange(stayer.home, world::kNoPlace);
    const std::optional<world::DestinationId> homes = world_.people[*entry].home;
    if (old_home != world::kNoPlace && homes) {
      const auto home = places.find(previous.world_.places[old_home].name);
      if (home != places.end() &&
          std::ranges::count(world_.kind_of(home->second).destinations, *homes) > 0) {
        stayer.home = home->second;
      }
    }
    seat(std::move(stayer));
  }
}

std::vector<NpcId> Roster::living() const {
  std::vector<NpcId> npcs;
  npcs.reserve(living_count_);
  for (NpcId npc = 0; npc < living_.size(); ++npc) {
    if (living_[npc]) npcs.push_back(npc);
  }
  return npcs;
}

const world::Group& Roster::group_of(NpcId npc) const {
  return npc < file_slots_ ? world_.group_of(npc) : world_.people[spawned(npc).entry];
}

PlaceId Roster::home(NpcId npc) const {
  return npc < file_slots_ ? world_.homes[npc] : spawned(npc).home;
}

std::string Roster::name_of(NpcId npc) const {
  return npc < file_slots_ ? world_.name_of(npc) : spawned(npc).name;
}

float Roster::speed_m_s(NpcId npc) const {
  return nav::personal_speed_m_s(world_.seed, id_of(npc)) *
         (group_of(npc).speed_m_s / world::kWalkingSpeedMS);
}

PlaceId Roster::nearest_place(NpcId npc, world::DestinationId go,
                              const nav::GroundPoint& from) const {
  return go == world::kHome ? home(npc) : world_.nearest_place(npc, go, from);
}

std::optional<NpcId> Roster::slot_of(proto::NpcId id) const {
  if (id < file_slots_) return living_[id] ? std::optional(id) : std::nullopt;
  const auto found = slots_.find(id);
  return found == slots_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<NpcId> Roster::find(std::string_view name_or_id) const {
  if (name_or_id.empty()) return std::nullopt;
  std::optional<NpcId> but_for_case;
  for (NpcId npc = file_slots_; npc < slot_count(); ++npc) {
    if (!living_[npc]) continue;
    const std::string& name = spawned(npc).name;
    if (name == name_or_id) return npc;
    if (absl::EqualsIgnoreCase(name, {name_or_id.data(), name_or_id.size()})) but_for_case = npc;
  }
  const std::optional<NpcId> from_file = world_.find_npc(name_or_id);
  if (from_file && slot_of(*from_file)) return from_file;
  if (but_for_case) return but_for_case;
  if (name_or_id.starts_with('#')) name_or_id.remove_prefix(1);
  proto::NpcId id = 0;
  return absl::SimpleAtoi(std::string(name_or_id), &id) ? slot_of(id) : std::nullopt;
}

std::optional<NpcId> Roster::former_slot(NpcId npc) const {
  if (!is_living(npc)) return std::nullopt;
  if (npc < file_slots_) return npc < former_file_slots_ ? std::optional(npc) : std::nullopt;
  const NpcId slot = spawned(npc).former_slot;
  return slot == proto::kNoNpc ? std::nullopt : std::optional(slot);
}

std::optional<proto::NpcId> Roster::issue_id() {
  if (!has_ids_left()) return std::nullopt;
  next_id_ += (id_share_ + id_shares_ - next_id_ % id_shares_) % id_shares_;
  return next_id_++;
}

NpcId Roster::add(std::uint32_t entry, std::string name) {
  return seat({.id = *issue_id(), .entry = entry, .name = std::move(name)});
}

NpcId Roster::admit(proto::NpcId id, std::uint32_t entry, std::string name, PlaceId home) {
  if (id >= file_slots_) {
    skip_ids_to(id + 1);
    return seat({.id = id, .entry = entry, .home = home, .name = std::move(name)});
  }
  living_[id] = true;
  ++living_count_;
  return id;
}

PlaceId Roster::home_of(const Spawned& newcomer) const {
  const auto homes = world_.people[newcomer.entry].home;
  if (!homes) return world::kNoPlace;
  const std::vector<PlaceId>& places = world_.destinations[*homes].places;
  return places[Random(world_.seed, newcomer.id, purpose("homes")).below(places.size())];
}

NpcId Roster::seat(Spawned newcomer) {
  if (newcomer.home == world::kNoPlace) newcomer.home = home_of(newcomer);
  const NpcId npc = free_.front();
  free_.pop_front();
  slots_[newcomer.id] = npc;
  spawned_[npc - file_slots_] = std::move(newcomer);
  living_[npc] = true;
  ++living_count_;
  return npc;
}

void Roster::remove(NpcId npc) {
  living_[npc] = false;
  --living_count_;
  if (npc < file_slots_) return;
  slots_.erase(spawned(npc).id);
  freed_.push_back(npc);
}

void Roster::end_tick() {
  free_.insert(free_.end(), freed_.begin(), freed_.end());
  freed_.clear();
}

void Roster::serialize_spawned(NpcId npc, StateStream& stream) {
  Spawned& one = spawned_[npc - file_slots_];
  stream.field_within(one.id, proto::kFirstPassingId, next_id_ - 1, "the id of a spawned NPC");
  stream.field_below(one.entry, world_.people.size(), "the entry of a spawned NPC");
  stream.fields(one.name);
  stream.fields(one.home);
  stream.require(
      world_.people[one.entry].home ? one.home < world_.places.size() : one.home == world::kNoPlace,
      "the home of a spawned NPC");
}

void Roster::serialize_shared(StateStream& stream) {
  const std::size_t slots = living_.size();
  stream.field_within(next_id_, proto::kFirstPassingId, proto::kNoNpc, "the next id");
  stream.fields(living_, free_, freed_);
  stream.require(living_.size() == slots, "the number of NPCs");
  for (NpcId npc = file_slots_; npc < slots; ++npc) {
    if (living_[npc]) serialize_spawned(npc, stream);
  }
  if (stream.reading()) index_what_was_read(stream);
  for (const NpcId npc : freed_) serialize_spawned(npc, stream);
}

void Roster::index_what_was_read(const StateStream& stream) {
  living_count_ = 0;
  slots_.clear();
  for (const NpcId npc : living()) {
    ++living_count_;
    stream.require(
        npc < file_slots_ ? world_.is_living(npc) : slots_.emplace(id_of(npc), npc).second,
        "an NPC's id");
  }
  std::vector<bool> taken = living_;
  const auto take = [&](NpcId npc) {
    stream.require(npc >= file_slots_ && npc < taken.size() && !taken[npc], "a spare slot");
    taken[npc] = true;
  };
  std::ranges::for_each(free_, take);
  std::ranges::for_each(freed_, take);
}

}  // namespace townsfolk::sim
