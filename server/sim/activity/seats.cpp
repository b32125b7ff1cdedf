#include "server/sim/activity/seats.h"

#include <algorithm>
#include <functional>

#include "base/check.h"
#include "server/sim/snapshot/core.pb.h"
#include "server/sim/snapshot/reader.h"
#include "server/sim/snapshot/writer.h"

namespace townsfolk::sim {

Seats::Seats(Town& town, Reservations& reservations)
    : town_(town), reservations_(reservations), uses_(town.world.seats.size()) {
  if (uses_.empty()) return;
  for (PlaceId place = 0; place < town.world.places.size(); ++place) {
    places_.resize(places_.size() + town.world.seats_of(place).size(), place);
  }
  has_had_one_.resize(town.roster.slot_count());
  add_section();
  show_to_clients(town.world.first_seat_property.value());
  reservations.left_seats.connect(std::bind_front(&Seats::release, this));
  town.hooks.entered.connect(std::bind_front(&Seats::on_entered, this));
  town.hooks.check_invariants.connect([this] { check_invariants(); });
  // After damaged state, an NPC may have seats and no room.
  town.hooks.leaving.connect([this](Slot npc) {
    for (auto held = held_.lower_bound({npc, 0}); held != held_.end() && held->first == npc;
         held = held_.lower_bound({npc, 0})) {
      release(npc, places_[held->second]);
    }
  });
  town.hooks.metrics.connect([this](std::vector<Metric>& metrics) {
    metrics.push_back({"seats_occupied", "Seats on which an NPC or a player sits.",
                       Metric::Kind::kGauge,
                       static_cast<double>(std::ranges::count(uses_, true, &Use::is_occupied))});
  });
}

std::span<const Seats::Use> Seats::uses_at(PlaceId place) const {
  return std::span(uses_).subspan(town_.world.places[place].first_seat,
                                  town_.world.kind_of(place).seats.size());
}

std::uint32_t Seats::number_of(Index seat) const {
  return seat - town_.world.places[places_[seat]].first_seat;
}

std::optional<Seats::Index> Seats::index_of(Slot npc, PlaceId place) const {
  if (!may_have_one(npc)) return std::nullopt;
  const std::span<const Use> uses = uses_at(place);
  const auto own = std::ranges::find(uses, Person::npc(town_.roster.id_of(npc)), &Use::user);
  return own == uses.end() ? std::nullopt : std::optional<Index>(&*own - uses_.data());
}

std::optional<Seats::Index> Seats::occupied_by(Slot npc) const {
  if (!may_have_one(npc)) return std::nullopt;
  for (auto held = held_.lower_bound({npc, 0}); held != held_.end() && held->first == npc; ++held) {
    if (uses_[held->second].is_occupied) return held->second;
  }
  return std::nullopt;
}

const world::Seat* Seats::seat_of(Slot npc, PlaceId place) const {
  const std::optional<Index> seat = index_of(npc, place);
  return seat ? &town_.world.seats[*seat] : nullptr;
}

PlaceId Seats::occupied_place(Slot npc) const {
  const std::optional<Index> seat = occupied_by(npc);
  return seat ? places_[*seat] : world::kNoPlace;
}

const world::Seat* Seats::reserve(Slot npc, PlaceId place) {
  if (const world::Seat* own = seat_of(npc, place)) return own;
  const glm::vec2 from = nav::xz(town_.crowd.coordinates(npc));
  const world::Seat* nearest = nullptr;
  for (const world::Seat& seat : town_.world.seats_of(place)) {
    if (uses_[&seat - town_.world.seats.data()].user) continue;
    if (nearest == nullptr ||
        nav::xz_length(seat.position - from) < nav::xz_length(nearest->position - from)) {
      nearest = &seat;
    }
  }
  if (nearest == nullptr) return nullptr;
  const auto index = static_cast<Index>(nearest - town_.world.seats.data());
  uses_[index] = {Person::npc(town_.roster.id_of(npc))};
  held_.emplace(npc, index);
  has_had_one_[npc] = true;
  return nearest;
}

void Seats::set_occupied(Slot npc, Index seat, bool occupied) {
  if (std::exchange(uses_[seat].is_occupied, occupied) == occupied) return;
  for (std::size_t offset = 0; offset < world::kSeatProperties.size(); ++offset) {
    town_.entities.mark_property_changed(npc, town_.world.first_seat_property.value() + offset);
  }
  if (!town_.recording) return;
  town_.note(npc, occupied ? "seat_taken" : "seat_left",
             {{"place", town_.world.places[places_[seat]].name},
              {"seat", static_cast<double>(number_of(seat))}});
}

void Seats::occupy(Slot npc, PlaceId place) {
  const Index index = index_of(npc, place).value();
  if (const std::optional<Index> before = occupied_by(npc); before && before != index) {
    set_occupied(npc, *before, false);
  }
  const world::Seat& seat = town_.world.seats[index];
  town_.crowd.put_on_seat(npc, seat.ground, seat.position, seat.facing);
  town_.entities.mark_moved(npc);
  set_occupied(npc, index, true);
  if (!std::exchange(uses_[index].was_occupied, true)) stay_changed(uses_[index].user, place, true);
}

void Seats::notice_unseated(Slot npc) {
  const std::optional<Index> seat = occupied_by(npc);
  if (seat && !town_.crowd.is_seated(npc)) set_occupied(npc, *seat, false);
}

void Seats::release(Slot npc, PlaceId place) {
  const std::optional<Index> seat = index_of(npc, place);
  if (!seat) return;
  if (uses_[*seat].is_occupied) town_.crowd.get_up(npc);
  set_occupied(npc, *seat, false);
  held_.erase({npc, *seat});
  const Use use = std::exchange(uses_[*seat], {});
  if (use.was_occupied) stay_changed(use.user, place, false);
}

void Seats::add_guest(proto::AvatarId avatar, PlaceId place, std::uint32_t number) {
  Use& use = uses_[town_.world.places[place].first_seat + number];
  check(!use.user, "a player takes a free seat");
  use = {Person::avatar(avatar), true, true};
  reservations_.add_guest(place);
}

void Seats::remove_guest(PlaceId place, std::uint32_t number) {
  const Use use = std::exchange(uses_[town_.world.places[place].first_seat + number], {});
  reservations_.remove_guest(place);
  stay_changed(use.user, place, false);
}

void Seats::add_section() {
  const auto capture = [this](Cut& cut) {
    return [this, &held = cut.copy(held_), &uses = cut.copy(uses_)](Slot npc, saved::Seats& out,
                                                                    NpcOutput& more) {
      for (auto one = held.lower_bound({npc, 0}); one != held.end() && one->first == npc; ++one) {
        saved::Seats::Seat& written = *out.add_seats();
        written.set_place(more.writer.place(places_[one->second]));
        written.set_number(number_of(one->second));
        written.set_is_occupied(uses[one->second].is_occupied);
        written.set_was_occupied(uses[one->second].was_occupied);
      }
      return !out.seats().empty();
    };
  };
  town_.sections.add("seats").captured_npcs<saved::Seats>(capture,
                                                          std::bind_front(&Seats::load, this));
}

// Another district may have given the seat to somebody else.
void Seats::load(Slot npc, const saved::Seats& in, const SnapshotReader& reader) {
  for (const saved::Seats::Seat& saved : in.seats()) {
    const PlaceId place = reader.place(saved.place());
    if (place == world::kNoPlace || saved.number() >= uses_at(place).size() ||
        uses_at(place)[saved.number()].user || index_of(npc, place)) {
      continue;
    }
    const Index seat = town_.world.places[place].first_seat + saved.number();
    uses_[seat] = {Person::npc(town_.roster.id_of(npc)), saved.is_occupied(), saved.was_occupied()};
    held_.emplace(npc, seat);
    has_had_one_[npc] = true;
  }
}

void Seats::on_entered(std::span<const Slot> npcs, Entry entry) {
  constexpr float kSameSpotM = 0.5F;
  if (entry != Entry::kReload && entry != Entry::kHandOver) return;
  std::vector<std::pair<Slot, Index>> loaded;
  for (const Slot npc : npcs) {
    loaded.insert(loaded.end(), held_.lower_bound({npc, 0}), held_.upper_bound({npc, UINT32_MAX}));
  }
  for (const auto& [npc, index] : loaded) {
    const world::Seat& seat = town_.world.seats[index];
    if (!reservations_.is_inside(npc, places_[index])) {
      release(npc, places_[index]);
    } else if (uses_[index].is_occupied && town_.crowd.state(npc) == nav::MoveState::kStanding &&
               glm::distance(town_.position(npc).position, seat.ground.position) < kSameSpotM) {
      town_.crowd.put_on_seat(npc, seat.ground, seat.position, seat.facing);
    } else {
      set_occupied(npc, index, false);
    }
  }
}

void Seats::show_to_clients(proto::PropertyId first) {
  town_.entities.derive_property(first, [this](Slot entity) -> proto::PropertyValue {
    if (town_.entities.is_creature(entity)) return {};
    const std::optional<Index> seat = occupied_by(entity);
    if (!seat) return {};
    return town_.world.places[places_[*seat]].name;
  });
  town_.entities.derive_property(first + 1, [this](Slot entity) -> proto::PropertyValue {
    if (town_.entities.is_creature(entity)) return {};
    const std::optional<Index> seat = occupied_by(entity);
    if (!seat) return {};
    return std::int64_t{number_of(*seat)};
  });
}

void Seats::check_invariants() const {
  for (const auto& [npc, seat] : held_) {
    check(town_.roster.is_living(npc) && uses_[seat].user == Person::npc(town_.roster.id_of(npc)) &&
              reservations_.is_inside(npc, places_[seat]),
          "a seat belongs to one NPC, which has room at its place");
  }
  check(std::ranges::count_if(uses_, &Person::is_npc, &Use::user) == std::ssize(held_),
        "each seat that an NPC has is listed");
  for (const Slot npc : town_.roster.living()) {
    if (!town_.crowd.is_seated(npc)) continue;
    const std::optional<Index> seat = occupied_by(npc);
    check(seat && nav::xz(town_.crowd.coordinates(npc)) == town_.world.seats[*seat].position,
          "a seated body is exactly on a seat of its own");
  }
}

}  // namespace townsfolk::sim
