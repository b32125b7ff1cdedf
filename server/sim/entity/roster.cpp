#include "server/sim/entity/roster.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <fmt/core.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "aoi/prefetch.h"
#include "base/check.h"
#include "server/nav/crowd/crowd.h"
#include "server/sim/snapshot/core.pb.h"
#include "server/sim/snapshot/reader.h"
#include "server/sim/snapshot/writer.h"
#include "server/world/rules/place_assigner.h"

namespace townsfolk::sim {

Roster::Roster(const world::World& world)
    : world_(world),
      file_slots_(world.npc_count()),
      living_(file_slots_ + world.spawn_room),
      spawned_(world.spawn_room),
      own_places_(world.own_places.size()),
      is_own_place_kept_(world.own_places.size()) {
  for (std::vector<PlaceId>& places : own_places_) places.assign(slot_count(), world::kNoPlace);
  for (std::vector<bool>& kept : is_own_place_kept_) kept.resize(slot_count());
  for (std::uint32_t index = file_slots_; index < slot_count(); ++index) free_.emplace_back(index);
}

std::vector<Slot> Roster::living() const {
  std::vector<Slot> npcs;
  npcs.reserve(living_count_);
  for (std::uint32_t index = 0; index < living_.size(); ++index) {
    if (living_[index]) npcs.emplace_back(index);
  }
  return npcs;
}

const world::Group& Roster::group_of(Slot npc) const {
  return is_from_file(npc) ? world_.group_of(npc.index()) : world_.people[spawned(npc).entry];
}

PlaceId Roster::home(Slot npc) const {
  return is_from_file(npc) ? world_.homes[npc] : spawned(npc).home;
}

std::string Roster::name_of(Slot npc) const {
  return is_from_file(npc) ? world_.name_of(npc.index()) : spawned(npc).name;
}

float Roster::speed_m_s(Slot npc) const {
  return nav::personal_speed_m_s(world_.seed, id_of(npc)) *
         (group_of(npc).speed_m_s / world::kWalkingSpeedMS);
}

std::optional<Slot> Roster::slot_of(proto::NpcId id) const {
  if (id < file_slots_) return living_[id] ? std::optional(Slot(id)) : std::nullopt;
  const auto found = slots_.find(id);
  return found == slots_.end() ? std::nullopt : std::optional(found->second);
}

std::vector<Slot> Roster::spawned_named(std::string_view name) const {
  const std::string wanted = absl::AsciiStrToLower(std::string(name));
  std::vector<Slot> npcs;
  for (auto next = names_.lower_bound({wanted, Slot(0)});
       next != names_.end() && next->first == wanted; ++next) {
    npcs.push_back(next->second);
  }
  return npcs;
}

std::optional<Slot> Roster::find(std::string_view name_or_id) const {
  if (name_or_id.empty()) return std::nullopt;
  std::optional<Slot> but_for_case;
  for (const Slot npc : spawned_named(name_or_id)) {
    if (spawned(npc).name == name_or_id) return npc;
    but_for_case = npc;
  }
  const std::optional<proto::NpcId> from_file = world_.find_npc(name_or_id);
  if (from_file && slot_of(*from_file)) return slot_of(*from_file);
  if (but_for_case) return but_for_case;
  if (name_or_id.starts_with('#')) name_or_id.remove_prefix(1);
  proto::NpcId id = 0;
  return absl::SimpleAtoi(std::string(name_or_id), &id) ? slot_of(id) : std::nullopt;
}

Sections::Npcs Roster::only(std::span<const Slot> npcs) const {
  return {[npcs] { return npcs; }, [this](Slot npc) { return id_of(npc); },
          [this, npcs](proto::NpcId id) {
            const std::optional<Slot> npc = slot_of(id);
            return npc && std::ranges::binary_search(npcs, *npc) ? npc : std::nullopt;
          }};
}

bool Roster::is_of_this_world(proto::NpcId id, std::uint32_t entry) const {
  if (id < proto::kFirstSpawnedId) return world_.is_living(id);
  return id != proto::kNoNpc && entry < world_.people.size();
}

std::optional<proto::NpcId> Roster::issue_id() {
  if (!has_ids_left()) return std::nullopt;
  next_id_ += (id_share_ + id_shares_ - next_id_ % id_shares_) % id_shares_;
  return next_id_++;
}

void Roster::admit_file_npcs() {
  for (const proto::NpcId id : world_.living_npcs()) admit(id, 0, "");
}

Slot Roster::admit(proto::NpcId id, std::uint32_t entry, std::string name) {
  Slot npc(id);
  if (id >= file_slots_) {
    check(has_spare_slot(), "a spawned NPC has a spare slot");
    skip_ids_to(id + 1);
    npc = free_.front();
    free_.pop_front();
    slots_[id] = npc;
    Spawned& newcomer = spawned_[npc.index() - file_slots_];
    newcomer = {.id = id, .entry = entry, .name = std::move(name)};
    newcomer.home = draw_place(npc, world::kHome);
    if (!newcomer.name.empty()) names_.emplace(absl::AsciiStrToLower(newcomer.name), npc);
  }
  for (std::size_t index = 0; index < own_places_.size(); ++index) {
    own_places_[index][npc] = is_from_file(npc) ? world_.own_places[index].places[id]
                                                : draw_place(npc, world::own_destination(index));
  }
  check(!living_[npc], "an NPC is admitted once");
  living_[npc] = true;
  ++living_count_;
  return npc;
}

PlaceId Roster::draw_place(Slot npc, world::DestinationId own) const {
  const world::PlaceSet* among = group_of(npc).find_own(own);
  if (among == nullptr) return world::kNoPlace;
  const std::span<const PlaceId> places = world_.places_of(*among);
  return places[Random(world_.seed, id_of(npc), purpose("homes"), world::kHome - own)
                    .below(places.size())];
}

void Roster::share_out_own_places() {
  for (std::size_t index = 0; index < own_places_.size(); ++index) {
    const world::DestinationId own = world::own_destination(index);
    std::vector<PlaceId>& places = own_places_[index];
    world::PlaceAssigner assigner(world_);
    // The file's NPCs that are not alive count too, since an undo may be about to bring them back.
    std::vector<Slot> left = living();
    for (const proto::NpcId id : world_.living_npcs()) {
      if (!living_[id]) left.emplace_back(id);
    }
    std::erase_if(left, [&](Slot npc) { return places[npc] == world::kNoPlace; });
    // Those who were told which place come before those who have kept one of several.
    std::erase_if(left, [&](Slot npc) {
      return world_.places_of(*group_of(npc).find_own(own)).size() == 1 &&
             assigner.keep(places[npc]);
    });
    std::erase_if(left, [&](Slot npc) {
      return is_own_place_kept_[index][npc] && assigner.keep(places[npc]);
    });
    for (const Slot npc : left) {
      const world::PlaceSet& among = *group_of(npc).find_own(own);
      if (assigner.keep(places[npc])) continue;
      const PlaceId other = assigner.assign(among);
      if (!assigner.has_overflowed(among)) places[npc] = other;
    }
  }
}

void Roster::remove(Slot npc) {
  living_[npc] = false;
  --living_count_;
  if (is_from_file(npc)) return;
  slots_.erase(spawned(npc).id);
  names_.erase({absl::AsciiStrToLower(spawned(npc).name), npc});
  freed_.push_back(npc);
}

void Roster::end_tick() {
  free_.insert(free_.end(), freed_.begin(), freed_.end());
  freed_.clear();
}

void Roster::add_sections(Sections& sections, std::function<void()> loaded) {
  // The exact order of the slots comes first, so that each spawned NPC is loaded into its own.
  sections.add("roster.slots").exact([this](StateStream& stream) { serialize_slot_order(stream); });
  sections.add("roster")
      .town<saved::Roster>(
          [this](saved::Roster& out, SnapshotWriter&) { save(out); },
          [this, loaded = std::move(loaded)](const saved::Roster& in, SnapshotReader& reader) {
            load(in, reader);
            loaded();
          })
      .captured_npcs<saved::Home>(
          [this](Cut& cut) { return std::bind_front(&Roster::save_npc, &cut.copy(*this)); },
          std::bind_front(&Roster::load_npc, this))
      .after_load([this](const SnapshotReader& reader) {
        if (reader.previous_world != nullptr) share_out_own_places();
      });
}

bool Roster::save_npc(Slot npc, saved::Home& out, NpcOutput& more) const {
  const PlaceId place = home(npc);
  if (more.record != nullptr) {
    constexpr std::uint32_t kAhead = 8;
    if (npc.index() + kAhead < file_slots_ &&
        world_.homes[npc.index() + kAhead] != world::kNoPlace) {
      aoi::prefetch(&world_.places[world_.homes[npc.index() + kAhead]]);
    }
    more.record->home_number = place == world::kNoPlace ? 0 : place + 1;
    more.record->name = name_of(npc);
    more.record->role = world_.roles[group_of(npc).role];
    more.record->home = place == world::kNoPlace ? std::string_view() : world_.places[place].name;
  }
  if (!is_from_file(npc)) out.set_place(more.writer.place(place));
  for (std::size_t index = 0; index < own_places_.size(); ++index) {
    if (own_places_[index][npc] == world::kNoPlace) continue;
    saved::Home::Own& written = *out.add_own();
    written.set_name(more.writer.name(world_.own_places[index].name));
    written.set_place(more.writer.place(own_places_[index][npc]));
  }
  return out.place() != 0 || !out.own().empty();
}

// An NPC keeps a place while that is still one of its entry's.
bool Roster::may_keep(Slot npc, world::DestinationId own, PlaceId place) const {
  const world::PlaceSet* among = group_of(npc).find_own(own);
  return among != nullptr && world_.is_among(place, *among);
}

void Roster::load_npc(Slot npc, const saved::Home& in, const SnapshotReader& reader) {
  if (const PlaceId home = reader.place(in.place());
      !is_from_file(npc) && may_keep(npc, world::kHome, home)) {
    spawned_[npc.index() - file_slots_].home = home;
  }
  for (const saved::Home::Own& saved : in.own()) {
    const std::optional<world::DestinationId> own = world_.find_own(reader.name(saved.name()));
    if (!own || !may_keep(npc, *own, reader.place(saved.place()))) continue;
    own_places_[world::own_index(*own)][npc] = reader.place(saved.place());
    is_own_place_kept_[world::own_index(*own)][npc] = true;
  }
}

void Roster::save(saved::Roster& out) const {
  out.set_file_id_count(file_slots_);
  out.set_next_id(next_id_);
  for (std::uint32_t index = 0; index < slot_count(); ++index) {
    if (index < file_slots_ && !living_[index]) out.add_absent_ids(index);
    if (index < file_slots_ || !living_[index]) continue;
    const Spawned& one = spawned(Slot(index));
    saved::Roster::Spawned& written = *out.add_spawned();
    written.set_id(one.id);
    written.set_entry(one.entry);
    written.set_name(one.name);
  }
}

// After a reload, the removed stay away, and the spawned stay on if their entry does.
void Roster::load(const saved::Roster& in, const SnapshotReader& reader) {
  const world::World& previous = reader.previous_world != nullptr ? *reader.previous_world : world_;
  if (in.file_id_count() != previous.npc_count()) {
    throw DamagedState(
        fmt::format("the state is of another world: its number of ids is {}, and not {}",
                    in.file_id_count(), previous.npc_count()));
  }
  next_id_ = reader.within(in.next_id(), proto::kFirstSpawnedId, proto::kNoNpc, "the next id");
  std::vector<bool> absent(file_slots_);
  for (const proto::NpcId id : in.absent_ids()) {
    if (id < file_slots_) absent[id] = true;
  }
  for (const proto::NpcId id : world_.living_npcs()) {
    if (!absent[id]) admit(id, 0, "");
  }
  if (in.spawned().empty()) return;
  const world::EntryMatch match = match_entries(previous.identities, world_.identities);
  for (const saved::Roster::Spawned& one : in.spawned()) {
    reader.require(one.id() >= proto::kFirstSpawnedId && one.id() < next_id_ && !slot_of(one.id()),
                   "the id of a spawned NPC");
    reader.require(one.entry() < previous.people.size(), "the entry of a spawned NPC");
    const std::optional<std::uint32_t> entry =
        &previous == &world_ ? one.entry() : match.new_of[one.entry()];
    if (entry && has_spare_slot()) admit(one.id(), *entry, one.name());
  }
}

// The slots of the living are listed first, so that load() gives them out again in order.
void Roster::serialize_slot_order(StateStream& stream) {
  std::deque<Slot> order;
  for (std::uint32_t index = file_slots_; index < slot_count(); ++index) {
    if (living_[index]) order.emplace_back(index);
  }
  order.insert(order.end(), free_.begin(), free_.end());
  stream.fields(order, freed_);
  if (!stream.reading()) return;
  free_ = order;
  order.insert(order.end(), freed_.begin(), freed_.end());
  std::ranges::sort(order);
  const auto spare_slots = std::views::iota(file_slots_, slot_count());
  stream.require(std::ranges::equal(order, spare_slots, {}, &Slot::index), "a spare slot");
}

}  // namespace townsfolk::sim
