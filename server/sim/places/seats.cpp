#include "server/sim/places/seats.h"

#include <algorithm>
#include <utility>

#include "server/sim/town/serialize.h"

namespace townsfolk::sim {

using world::DestinationId;
using world::kHome;
using world::kNoPlace;
using world::NpcId;
using world::PlaceId;

Seats::Seats(const world::World& world, const Roster& roster)
    : world_(world),
      roster_(roster),
      seats_(roster.slot_count(), kNoPlace),
      occupants_(world.places.size()),
      full_elsewhere_(world.places.size()) {
  for (const world::Destination& destination : world.destinations) {
    with_room_.push_back(destination.index);
  }
}

bool Seats::has_room(PlaceId place) const {
  return occupants_[place] < world_.kind_of(place).capacity && !full_elsewhere_[place];
}

bool Seats::suits(NpcId npc, DestinationId go) const { return would_suit(npc, go, seats_[npc]); }

bool Seats::would_suit(NpcId npc, DestinationId go, PlaceId place) const {
  if (place == kNoPlace) return false;
  if (go == kHome) return place == roster_.home(npc);
  const std::vector<DestinationId>& names = world_.kind_of(place).destinations;
  return std::ranges::find(names, go) != names.end();
}

PlaceId Seats::nearest_with_room(NpcId npc, DestinationId go, const nav::GroundPoint& from) const {
  if (suits(npc, go)) return seats_[npc];
  if (go == kHome) return has_room(roster_.home(npc)) ? roster_.home(npc) : kNoPlace;
  return with_room_[go]
      .nearest_open(nav::xz(from.position), world_.mesh->component(from.polygon))
      .value_or(kNoPlace);
}

void Seats::claim(NpcId npc, DestinationId go, const nav::GroundPoint& from) {
  if (const PlaceId place = nearest_with_room(npc, go, from); place != kNoPlace) {
    seat(npc, place);
    return;
  }
  Queue queue = {kHome, roster_.home(npc)};
  if (go != kHome) {
    const std::uint32_t component = world_.mesh->component(from.polygon);
    queue = {go, with_room_[go].has_places_on(component) ? component : nav::kAnyComponent};
  }
  const Ticket ticket = {queue, ++tickets_issued_};
  waiting_.emplace(ticket, npc);
  tickets_.emplace(npc, ticket);
}

bool Seats::claim_if(NpcId npc, DestinationId go, const nav::GroundPoint& from,
                     const std::function<bool(PlaceId)>& accepts) {
  constexpr std::size_t kRefusalsMax = 32;
  std::vector<PlaceId> refused;
  PlaceId place = nearest_with_room(npc, go, from);
  while (place != kNoPlace && !accepts(place)) {
    if (go == kHome) return false;
    refused.push_back(place);
    with_room_[go].set_open(place, false);
    place = refused.size() < kRefusalsMax ? nearest_with_room(npc, go, from) : kNoPlace;
  }
  for (const PlaceId other : refused) with_room_[go].set_open(other, true);
  if (place != kNoPlace) seat(npc, place);
  return place != kNoPlace;
}

void Seats::seat(NpcId npc, PlaceId place) {
  seats_[npc] = place;
  ++occupants_[place];
  if (!has_room(place)) update_indexes(place);
}

void Seats::release(NpcId npc) {
  if (const PlaceId place = std::exchange(seats_[npc], kNoPlace); place != kNoPlace) {
    const bool was_full = !has_room(place);
    --occupants_[place];
    if (!was_full) return;
    update_indexes(place);
    freed_.push_back(place);
  } else if (const auto ticket = tickets_.find(npc); ticket != tickets_.end()) {
    waiting_.erase(ticket->second);
    tickets_.erase(ticket);
  }
}

void Seats::update_indexes(PlaceId place) {
  for (const DestinationId destination : world_.kind_of(place).destinations) {
    with_room_[destination].set_open(place, has_room(place));
  }
}

std::optional<NpcId> Seats::longest_waiting(PlaceId place) const {
  std::optional<NpcId> first;
  std::uint64_t least_number = UINT64_MAX;
  const auto consider = [&](const Queue& queue) {
    const auto head = waiting_.lower_bound(Ticket{queue, 0});
    if (head == waiting_.end() || head->first.first != queue) return;
    if (head->first.second > least_number) return;
    least_number = head->first.second;
    first = head->second;
  };
  consider({kHome, place});
  for (const DestinationId destination : world_.kind_of(place).destinations) {
    consider({destination, world_.mesh->component(world_.places[place].ground.polygon)});
    consider({destination, nav::kAnyComponent});
  }
  return first;
}

std::vector<NpcId> Seats::serve_queues() {
  std::vector<NpcId> served;
  for (const PlaceId place : std::exchange(freed_, {})) {
    while (!waiting_.empty() && has_room(place)) {
      const std::optional<NpcId> npc = longest_waiting(place);
      if (!npc) break;
      release(*npc);
      seat(*npc, place);
      served.push_back(*npc);
    }
  }
  return served;
}

void Seats::claim_at(NpcId npc, DestinationId go, PlaceId place) {
  if (would_suit(npc, go, place) && has_room(place)) seat(npc, place);
}

void Seats::keep_at(NpcId npc, DestinationId go, PlaceId place) {
  if (would_suit(npc, go, place)) seat(npc, place);
}

void Seats::set_full_elsewhere(PlaceId place, bool full) {
  if (full_elsewhere_[place] == full) return;
  full_elsewhere_[place] = full;
  update_indexes(place);
  if (!full) freed_.push_back(place);
}

void Seats::serialize_shared(StateStream& stream) {
  if (stream.reading()) {
    for (NpcId npc = 0; npc < seats_.size(); ++npc) release(npc);
  }
  stream.fields(tickets_issued_, waiting_, freed_);
  if (!stream.reading()) return;
  for (const PlaceId place : freed_) stream.require(place < occupants_.size(), "a place");
  for (const auto& [ticket, npc] : waiting_) {
    stream.require(roster_.is_living(npc) && ticket.second <= tickets_issued_ &&
                       tickets_.emplace(npc, ticket).second,
                   "a place in a queue");
  }
}

void Seats::serialize(NpcId npc, StateStream& stream) {
  PlaceId place = seats_[npc];
  serialize_place_or_none(world_, place, stream);
  if (!stream.reading() || place == kNoPlace) return;
  stream.require(!tickets_.contains(npc), "a seat");
  seat(npc, place);
}

}  // namespace townsfolk::sim
