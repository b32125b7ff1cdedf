#include "server/sim/places/reservations.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "base/check.h"
#include "server/sim/snapshot/core.pb.h"
#include "server/sim/snapshot/reader.h"
#include "server/sim/snapshot/writer.h"

namespace townsfolk::sim {

using world::DestinationId;
using world::is_own;
using world::kNoPlace;

Reservations::Reservations(const world::World& world, const Roster& roster,
                           const PlaceFinder& finder, const proto::Tick& tick)
    : world_(world),
      roster_(roster),
      finder_(finder),
      tick_(tick),
      schedule_rooms_(roster.slot_count(), kNoPlace),
      occupants_(world.places.size()),
      full_elsewhere_(world.places.size()),
      closed_(world.places.size()),
      uncounted_(roster.slot_count()) {
  for (const world::Destination& destination : world.destinations) {
    with_room_.push_back(destination.index);
  }
}

PlaceId Reservations::room_of(Holder holder) const {
  if (holder.activity == ActivityId::kSchedule) return schedule_rooms_[holder.npc];
  const auto room = other_rooms_.find(holder);
  return room == other_rooms_.end() ? kNoPlace : room->second;
}

std::uint64_t Reservations::ticket_of(Holder holder) const {
  const auto ticket = tickets_.find(holder);
  return ticket == tickets_.end() ? 0 : ticket->second.second;
}

bool Reservations::has_room(PlaceId place) const {
  const world::PlaceKind& kind = world_.kind_of(place);
  return occupants_[place] < kind.capacity && !full_elsewhere_[place] &&
         (!closed_[place] || kind.has_room_for_keepers());
}

void Reservations::set_closed(PlaceId place, bool closed) {
  if (closed_[place] == closed) return;
  closed_[place] = closed;
  update_indexes(place);
  if (!closed) freed_.push_back(place);
}

PlaceId Reservations::uncounted_place_for(Slot npc, const world::Row& row,
                                          const nav::GroundPoint& from) const {
  if (!world_.is_social || (!is_own(row.go) && !world_.destinations[row.go].has_queues)) {
    return kNoPlace;
  }
  const PlaceId place = finder_.nearest(npc, row.go, from);
  const world::PlaceKind& kind = world_.kind_of(place);
  const bool is_uncounted = kind.is_kept_by(row.activity.tree)
                                ? !kind.has_room_for_keepers()
                                : kind.queue || kind.has_room_for_keepers();
  return is_uncounted ? place : kNoPlace;
}

bool Reservations::has_room_for(Slot npc, const world::Row& row,
                                const nav::GroundPoint& from) const {
  const PlaceId place = uncounted_place_for(npc, row, from);
  if (place != kNoPlace && world_.kind_of(place).service) {
    return !closed_[place] || world_.kind_of(place).is_kept_by(row.activity.tree);
  }
  return nearest_with_room(npc, row.go, from) != kNoPlace;
}

std::vector<Reservations::Holder> Reservations::holders_at(
    const std::function<bool(PlaceId)>& accepts) const {
  std::vector<Holder> found;
  for (std::uint32_t index = 0; index < schedule_rooms_.size(); ++index) {
    const PlaceId place = schedule_rooms_[index];
    if (place != kNoPlace && accepts(place)) found.push_back({Slot(index)});
  }
  for (const auto& [holder, place] : other_rooms_) {
    if (accepts(place)) found.push_back(holder);
  }
  return found;
}

std::vector<Reservations::Holder> Reservations::waiting_holders() const {
  std::vector<Holder> found;
  found.reserve(tickets_.size());
  for (const auto& [holder, ticket] : tickets_) found.push_back(holder);
  return found;
}

bool Reservations::is_inside(Slot npc, PlaceId place) const {
  if (counts_at({npc}, place)) return true;
  for (auto room = other_rooms_.lower_bound({npc});
       room != other_rooms_.end() && room->first.npc == npc; ++room) {
    if (room->second == place) return true;
  }
  return false;
}

bool Reservations::suits(Slot npc, DestinationId go, PlaceId place) const {
  if (place == kNoPlace) return false;
  if (is_own(go)) return place == roster_.own_place(npc, go);
  const std::vector<DestinationId>& names = world_.kind_of(place).destinations;
  return std::ranges::find(names, go) != names.end();
}

PlaceId Reservations::nearest_free(Slot npc, DestinationId go, const nav::GroundPoint& from) const {
  if (is_own(go)) {
    const PlaceId own = roster_.own_place(npc, go);
    return own != kNoPlace && (has_room(own) || is_inside(npc, own)) ? own : kNoPlace;
  }
  return finder_.nearest_open(
      npc, world_.destinations[go], with_room_[go], from,
      with_room_[go].nearest_open(nav::xz(from.position), world_.mesh->component(from.polygon)));
}

// An NPC never waits for the room that it has for another of its activities.
PlaceId Reservations::own_room_for(Slot npc, DestinationId go) const {
  if (suits(npc, go, schedule_rooms_[npc]) && !uncounted_[npc]) return schedule_rooms_[npc];
  for (auto room = other_rooms_.lower_bound({npc});
       room != other_rooms_.end() && room->first.npc == npc; ++room) {
    if (suits(npc, go, room->second)) return room->second;
  }
  return kNoPlace;
}

PlaceId Reservations::nearest_with_room(Slot npc, DestinationId go,
                                        const nav::GroundPoint& from) const {
  const PlaceId own = own_room_for(npc, go);
  return own != kNoPlace ? own : nearest_free(npc, go, from);
}

PlaceId Reservations::nearest_with_room_if(Slot npc, DestinationId go, const nav::GroundPoint& from,
                                           const std::function<bool(PlaceId)>& accepts) {
  constexpr std::size_t kRefusalsMax = 32;
  if (suits(npc, go, schedule_rooms_[npc]) && !uncounted_[npc] && accepts(schedule_rooms_[npc])) {
    return schedule_rooms_[npc];
  }
  std::vector<PlaceId> refused;
  PlaceId place = nearest_free(npc, go, from);
  while (place != kNoPlace && !accepts(place)) {
    if (is_own(go)) return kNoPlace;
    refused.push_back(place);
    with_room_[go].set_open(place, false);
    place = refused.size() < kRefusalsMax ? nearest_free(npc, go, from) : kNoPlace;
  }
  for (const PlaceId other : refused) with_room_[go].set_open(other, true);
  return place;
}

Reservations::Queue Reservations::queue_for(Slot npc, DestinationId go,
                                            const nav::GroundPoint& from) const {
  if (is_own(go)) return {kOnePlace, roster_.own_place(npc, go)};
  const std::uint32_t component = world_.mesh->component(from.polygon);
  return {go, with_room_[go].has_places_on(component) ? component : nav::kAnyComponent};
}

// The numbers follow the tick, so that those of two districts can be compared.
std::uint64_t Reservations::next_ticket() {
  constexpr int kBitsWithinTick = 22;
  last_ticket_ = std::max(last_ticket_, static_cast<std::uint64_t>(tick_) << kBitsWithinTick);
  return ++last_ticket_;
}

void Reservations::join(Holder holder, Queue queue, std::uint64_t number) {
  check(tickets_.emplace(holder, Ticket{queue, number}).second, "an activity waits in one queue");
  waiting_.emplace(Ticket{queue, number}, holder);
}

void Reservations::reserve(Slot npc, DestinationId go, const nav::GroundPoint& from) {
  const PlaceId place =
      is_own(go) || own_room_for(npc, go) != kNoPlace
          ? nearest_with_room(npc, go, from)
          : finder_.nearest_open(npc, world_.destinations[go], with_room_[go], from,
                                 with_room_[go].nearest_open_learning(
                                     nav::xz(from.position), world_.mesh->component(from.polygon)));
  if (place != kNoPlace) {
    take_room({npc}, place);
  } else {
    join({npc}, queue_for(npc, go, from), next_ticket());
  }
}

void Reservations::reserve_at(Holder holder, PlaceId place) {
  if (has_room(place) || is_inside(holder.npc, place)) {
    take_room(holder, place);
  } else {
    join(holder, {kOnePlace, place}, next_ticket());
  }
}

void Reservations::reserve_uncounted(Slot npc, PlaceId place) {
  check(schedule_rooms_[npc] == kNoPlace && !is_waiting({npc}), "a schedule has one place");
  schedule_rooms_[npc] = place;
  uncounted_[npc] = true;
}

void Reservations::add_guest(PlaceId place) {
  guests_.insert(place);
  ++occupants_[place];
  update_indexes(place);
}

void Reservations::remove_guest(PlaceId place) {
  guests_.erase(guests_.find(place));
  count_out(place);
}

void Reservations::take_room(Holder holder, PlaceId place) {
  check(room_of(holder) == kNoPlace, "an activity has room at one place");
  const bool was_inside = is_inside(holder.npc, place);
  (holder.activity == ActivityId::kSchedule ? schedule_rooms_[holder.npc] : other_rooms_[holder]) =
      place;
  if (was_inside) return;
  ++occupants_[place];
  if (!has_room(place)) update_indexes(place);
}

void Reservations::release_room(Holder holder) {
  const PlaceId place = room_of(holder);
  if (place == kNoPlace) {
    if (const auto ticket = tickets_.extract(holder)) waiting_.erase({ticket.mapped(), holder});
    return;
  }
  const bool was_counted = !is_uncounted(holder);
  if (holder.activity == ActivityId::kSchedule) {
    schedule_rooms_[holder.npc] = kNoPlace;
    uncounted_[holder.npc] = false;
  } else {
    other_rooms_.erase(holder);
  }
  if (!was_counted || is_inside(holder.npc, place)) return;
  if (!world_.kind_of(place).seats.empty()) left_seats(holder.npc, place);
  count_out(place);
}

void Reservations::count_out(PlaceId place) {
  const bool was_full = !has_room(place);
  --occupants_[place];
  if (!was_full) return;
  update_indexes(place);
  freed_.push_back(place);
  if (world_.kind_of(place).queue) queue_has_room(place);
}

void Reservations::update_indexes(PlaceId place) {
  for (const DestinationId destination : world_.kind_of(place).destinations) {
    with_room_[destination].set_open(place, has_room(place));
  }
}

std::optional<Reservations::Holder> Reservations::longest_waiting(PlaceId place) const {
  std::optional<Holder> first;
  std::uint64_t least_number = UINT64_MAX;
  const auto consider = [&](const Queue& queue) {
    const auto head = waiting_.lower_bound({Ticket{queue, 0}, Holder{Slot(0)}});
    if (head == waiting_.end() || head->first.first != queue) return;
    if (head->first.second > least_number) return;
    least_number = head->first.second;
    first = head->second;
  };
  consider({kOnePlace, place});
  for (const DestinationId destination : world_.kind_of(place).destinations) {
    consider({destination, world_.mesh->component(world_.places[place].ground.polygon)});
    consider({destination, nav::kAnyComponent});
  }
  return first;
}

std::vector<Reservations::Holder> Reservations::serve_queues() {
  std::vector<Holder> served;
  for (const PlaceId place : std::exchange(freed_, {})) {
    while (!waiting_.empty() && has_room(place)) {
      const std::optional<Holder> holder = longest_waiting(place);
      if (!holder) break;
      serve(*holder, place, served);
    }
  }
  return served;
}

// The NPC's other activities that wait for this place get it too, since the NPC counts once.
void Reservations::serve(Holder holder, PlaceId place, std::vector<Holder>& served) {
  const std::size_t first = served.size();
  for (auto ticket = tickets_.lower_bound({holder.npc});
       ticket != tickets_.end() && ticket->first.npc == holder.npc; ++ticket) {
    const auto [go, detail] = ticket->second.first;
    if (go == kOnePlace ? detail == place : suits(holder.npc, go, place)) {
      served.push_back(ticket->first);
    }
  }
  for (const Holder each : std::span(served).subspan(first)) {
    release_room(each);
    take_room(each, place);
  }
}

void Reservations::offer_room(Holder holder, const nav::GroundPoint& from) {
  const auto [go, detail] = tickets_.at(holder).first;
  const PlaceId place = go == kOnePlace ? detail : nearest_free(holder.npc, go, from);
  if (place == kNoPlace || !has_room(place)) return;
  release_room(holder);
  take_room(holder, place);
}

void Reservations::set_full_elsewhere(PlaceId place, bool full) {
  if (full_elsewhere_[place] == full) return;
  full_elsewhere_[place] = full;
  update_indexes(place);
  if (!full) freed_.push_back(place);
}

const Reservations::SlotGrounds& Reservations::slot_grounds(PlaceId place) {
  const auto [entry, fresh] = slot_grounds_.try_emplace(place);
  const world::PlaceKind& kind = world_.kind_of(place);
  for (std::uint32_t number = 0; fresh && number < kind.slots; ++number) {
    entry->second.push_back(
        world::slot_ground(*world_.mesh, world_.places[place].ground, kind, number));
  }
  return entry->second;
}

const nav::GroundPoint& Reservations::ground_of(PlaceSlot slot) {
  return slot_grounds(slot.place)[slot.number].value();
}

std::optional<Reservations::PlaceSlot> Reservations::slot_of(Holder holder) const {
  const auto slot = slots_.find(holder);
  return slot == slots_.end() ? std::nullopt : std::optional(slot->second);
}

std::vector<Reservations::Holder> Reservations::slot_holders(PlaceId place) const {
  std::vector<Holder> found;
  for (auto entry = slot_holders_.lower_bound({place, 0});
       entry != slot_holders_.end() && entry->first.place == place; ++entry) {
    found.push_back(entry->second);
  }
  return found;
}

bool Reservations::holds_slot(Slot npc) const {
  const auto slot = slots_.lower_bound({npc});
  return slot != slots_.end() && slot->first.npc == npc;
}

std::optional<Reservations::PlaceSlot> Reservations::nearest_free_slot(
    PlaceId place, glm::vec3 from, const std::function<bool(const nav::GroundPoint&)>& accepts) {
  const std::uint32_t per_ring = world_.kind_of(place).slots_per_ring();
  std::optional<PlaceSlot> nearest;
  float least_m = std::numeric_limits<float>::infinity();
  const SlotGrounds& grounds = slot_grounds(place);
  auto held = slot_holders_.lower_bound({place, 0});
  for (std::size_t number = 0; number < grounds.size(); ++number) {
    if (nearest && number % per_ring == 0) break;
    const PlaceSlot slot{place, static_cast<std::uint16_t>(number)};
    if (held != slot_holders_.end() && held->first == slot) {
      ++held;
    } else if (grounds[number]) {
      const float distance_m = nav::distance_between(grounds[number]->position, from);
      if (distance_m >= least_m || (accepts && !accepts(*grounds[number]))) continue;
      least_m = distance_m;
      nearest = slot;
    }
  }
  return nearest;
}

void Reservations::reserve_slot(Holder holder, PlaceSlot slot) {
  check(slots_.emplace(holder, slot).second && slot_holders_.emplace(slot, holder).second,
        "a slot has one holder, and an activity one slot");
}

std::optional<Reservations::PlaceSlot> Reservations::release_slot(Holder holder) {
  const auto held = slots_.extract(holder);
  if (!held) return std::nullopt;
  slot_holders_.erase(held.mapped());
  return held.mapped();
}

std::vector<Reservations::Holder> Reservations::check_holders() const {
  std::vector<Holder> all = holders_at([](PlaceId) { return true; });
  absl::btree_set<std::pair<Slot, PlaceId>> inside;
  std::vector<std::uint32_t> counts(occupants_.size());
  for (const Holder holder : all) {
    if (is_uncounted(holder)) continue;
    if (inside.emplace(holder.npc, room_of(holder)).second) ++counts[room_of(holder)];
  }
  for (const PlaceId place : guests_) ++counts[place];
  check(counts == occupants_, "a place counts each NPC that has room there once");
  for (const auto& [holder, ticket] : tickets_) all.push_back(holder);
  for (const auto& [holder, slot] : slots_) all.push_back(holder);
  return all;
}

std::function<void(Reservations::Holder, saved::Reservations&, SnapshotWriter&)>
Reservations::capture(Cut& cut) const {
  return
      [&schedule_rooms = cut.copy(schedule_rooms_), &other_rooms = cut.copy(other_rooms_),
       &tickets = cut.copy(tickets_), &slots = cut.copy(slots_), &uncounted = cut.copy(uncounted_)](
          Holder holder, saved::Reservations& out, SnapshotWriter& writer) {
        if (holder.activity == ActivityId::kSchedule) {
          out.set_place(writer.place(schedule_rooms[holder.npc]));
          out.set_is_uncounted(uncounted[holder.npc]);
        } else if (const auto room = other_rooms.find(holder); room != other_rooms.end()) {
          out.set_place(writer.place(room->second));
        }
        if (const auto ticket = tickets.find(holder); ticket != tickets.end()) {
          const auto [go, detail] = ticket->second.first;
          out.set_ticket(ticket->second.second);
          out.set_destination(writer.destination(go));
          if (go == kOnePlace) out.set_place(writer.place(detail));
        }
        if (const auto slot = slots.find(holder); slot != slots.end()) {
          out.set_slot_place(writer.place(slot->second.place));
          out.set_slot_number(slot->second.number);
        }
      };
}

void Reservations::load(Holder holder, const saved::Reservations& in, const SnapshotReader& reader,
                        std::optional<DestinationId> go, PlaceId place,
                        const nav::GroundPoint& from) {
  const PlaceId held = reader.place(in.place());
  const bool same_place = go ? suits(holder.npc, *go, held) : held != kNoPlace && held == place;
  if (in.ticket() == 0) {
    if (same_place && go && in.is_uncounted()) {
      const world::PlaceKind& kind = world_.kind_of(held);
      if (kind.queue || kind.service) reserve_uncounted(holder.npc, held);
    } else if (same_place) {
      take_room(holder, held);
    }
  } else if (same_place ||
             (go && in.destination() != 0 && reader.destination(in.destination()) == go)) {
    // One who waited for one place of a tag, with its group, goes on waiting for that one.
    join(holder, same_place ? Queue{kOnePlace, held} : queue_for(holder.npc, *go, from),
         reader.within(in.ticket(), 1, UINT64_MAX / 2, "a turn in a queue"));
    if (!reader.exact) last_ticket_ = std::max(last_ticket_, in.ticket());
  }
  const PlaceSlot slot{reader.place(in.slot_place()), static_cast<std::uint16_t>(in.slot_number())};
  if (slot.place == kNoPlace || slot_holders_.contains(slot)) return;
  const SlotGrounds& grounds = slot_grounds(slot.place);
  if (slot.number < grounds.size() && grounds[slot.number]) reserve_slot(holder, slot);
}

// One who waits may have been moved to other ground since it joined its queue.
void Reservations::serialize_exact(StateStream& stream) {
  stream.field_within(last_ticket_, 0, UINT64_MAX / 2, "a turn in a queue");
  stream.fields(freed_);
  for (const PlaceId place : freed_) stream.require(place < occupants_.size(), "a place");
  for (auto& [holder, ticket] : tickets_) {
    if (ticket.first.first == kOnePlace) continue;
    const std::uint32_t component = stream.value(ticket.first.second);
    if (!stream.reading()) continue;
    waiting_.erase({ticket, holder});
    ticket.first.second = component;
    waiting_.emplace(ticket, holder);
  }
}

}  // namespace townsfolk::sim
