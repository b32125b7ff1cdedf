#include "server/sim/modules/social/guests.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "server/sim/module/order_checks.h"
#include "server/sim/module/order_handlers.h"
#include "server/sim/spatial/line_of_sight.h"
#include "townsfolk/v1/request.pb.h"

namespace townsfolk::sim {
namespace {

constexpr proto::Tick kGuestReviewTicks = 5;
// A player who goes this far out of reach of its spot has walked away.
constexpr float kLeftSpotM = 2;
// The first of a line loses its turn if it has not stepped up by then, and a turn lasts so long.
constexpr proto::Tick kTurnTicksMax = proto::Tick{30} * proto::kTicksPerSecond;

}  // namespace

Guests::Guests(const Services& services, Lines& lines, Scenes& scenes, Service& service)
    : town_(services.town),
      reservations_(services.reservations),
      seats_(services.seats),
      activities_(services.activities),
      lines_(lines),
      scenes_(scenes),
      service_(service) {
  services.orders.add("join_queue", [this](const proto::Order& order) {
    const v1::JoinQueue& asked = order.message->join_queue();
    return answer(asked.avatar_id(), join_queue(asked.avatar_id(), asked.place()));
  });
  services.orders.add("take_seat", [this](const proto::Order& order) {
    const v1::TakeSeat& asked = order.message->take_seat();
    return answer(asked.avatar_id(),
                  take_seat(asked.avatar_id(), asked.place(),
                            asked.has_seat() ? std::optional(asked.seat()) : std::nullopt));
  });
  services.orders.add("leave_place", [this](const proto::Order& order) {
    const v1::LeavePlace& asked = order.message->leave_place();
    return outcome_of(leave_place(asked.avatar_id(), asked.place()));
  });
  service.find_ready.connect([this](Person who, PlaceId /*place*/, bool& is_ready) {
    if (!who.is_avatar()) return;
    is_ready =
        away_m(who.id, pose_of(who.id, uses_.at(who.id)).first) <= town_.world.player_reach_m;
  });
  scenes.service_ended.connect([this](PlaceId place, Person who, Scenes::Outcome outcome) {
    const auto use = who.is_avatar() ? uses_.find(who.id) : uses_.end();
    if (use == uses_.end() || use->second.kind != Use::Kind::kInLine || use->second.place != place)
      return;
    if (outcome != Scenes::Outcome::kAborted) leave(who.id, outcome == Scenes::Outcome::kCompleted);
  });
  town_.hooks.decide.connect([this] {
    if (town_.tick % kGuestReviewTicks != 0) return;
    for (auto next = uses_.begin(); next != uses_.end();) {
      auto& [avatar, use] = *next++;
      if (!review(avatar, use)) leave(avatar);
    }
  });
  town_.sections.add("guests").town<saved::Guests>(std::bind_front(&Guests::save, this),
                                                   std::bind_front(&Guests::load, this));
}

absl::StatusOr<PlaceId> Guests::find_place(const std::string& name) const {
  if (const std::optional<PlaceId> place = town_.index.place(name)) return *place;
  if (!town_.index.destination(name)) return unknown_place(town_.index, name);
  return absl::InvalidArgumentError(
      fmt::format("{} is a tag; give the name of one place", world::quote(name)));
}

// It is infinite for an avatar that has gone.
float Guests::away_m(proto::AvatarId avatar, glm::vec3 point) const {
  const auto found = town_.avatars.find(avatar);
  if (found == town_.avatars.end()) return INFINITY;
  const glm::vec3 gap = found->second.position - point;
  return town_.mesh.is_flat() ? nav::xz_length(nav::xz(gap)) : glm::length(gap);
}

absl::Status Guests::join_queue(proto::AvatarId avatar, const std::string& name) {
  const absl::StatusOr<PlaceId> place = find_place(name);
  absl::Status status = player_avatar(town_, avatar).status();
  status.Update(place.status());
  if (!status.ok()) return status;
  const auto refuse = [&](std::string_view problem) {
    return absl::FailedPreconditionError(fmt::format("{} {}", world::quote(name), problem));
  };
  const world::PlaceKind& kind = town_.world.kind_of(*place);
  if (!kind.seats.empty()) return refuse("has seats; take one with take_seat");
  if (!kind.queue) return refuse("has no queue; give it a 'queue' in the world file");
  if (const auto use = uses_.find(avatar); use != uses_.end() && use->second.place == *place)
    return status;
  if (reservations_.is_closed(*place)) return refuse("is closed; come back when it is open");
  if (lines_.is_full(*place)) return refuse("has a full queue; wait until it is shorter");
  const nav::GroundPoint end = lines_.spot(*place, lines_.of(*place).size());
  if (away_m(avatar, end.position) > town_.world.player_reach_m ||
      !has_line_of_sight(town_.mesh, end, town_.avatars.at(avatar).position)) {
    return refuse(
        fmt::format("has the end of its queue at [{:.1f}, {:.1f}]; come within {:g} m of that",
                    end.position.x, end.position.z, town_.world.player_reach_m));
  }
  leave(avatar);
  uses_[avatar] = {Use::Kind::kInLine, *place};
  lines_.join(Person::avatar(avatar), *place);
  return status;
}

absl::Status Guests::take_seat(proto::AvatarId avatar, const std::string& name,
                               std::optional<std::uint32_t> wanted) {
  const absl::StatusOr<PlaceId> place = find_place(name);
  absl::Status status = player_avatar(town_, avatar).status();
  status.Update(place.status());
  if (!status.ok()) return status;
  const auto refuse = [&](std::string_view problem) {
    return absl::FailedPreconditionError(fmt::format("{} {}", world::quote(name), problem));
  };
  const std::span<const world::Seat> seats = town_.world.seats_of(*place);
  if (seats.empty()) return refuse("has no seats; give it 'seats' in the world file");
  if (wanted) status = check_number("seat", *wanted, 0, static_cast<double>(seats.size() - 1));
  const auto own = uses_.find(avatar);
  const bool sits_here = own != uses_.end() && own->second.place == *place;
  if (!status.ok() || (sits_here && wanted.value_or(own->second.seat) == own->second.seat))
    return status;
  if (reservations_.is_closed(*place)) return refuse("is closed; come back when it is open");
  if (!sits_here && !lines_.of(*place).empty())
    return refuse("has a queue for its seats; wait until that is gone");
  // A free seat comes before one that an NPC has only reserved.
  std::vector<std::tuple<bool, float, std::uint32_t>> choices;
  for (std::uint32_t seat = 0; seat < seats.size(); ++seat) {
    const float metres = away_m(avatar, seats[seat].ground.position);
    if (wanted.value_or(seat) != seat || metres > town_.world.player_reach_m ||
        !has_line_of_sight(town_.mesh, seats[seat].ground, town_.avatars.at(avatar).position)) {
      continue;
    }
    choices.emplace_back(static_cast<bool>(seats_.uses_at(*place)[seat].user), metres, seat);
  }
  if (choices.empty())
    return refuse(
        fmt::format("has no such seat in reach; come within {:g} m", town_.world.player_reach_m));
  std::ranges::sort(choices);
  for (const auto& [is_taken, metres, seat] : choices) {
    const auto take = [&, number = seat] {
      leave(avatar);
      uses_[avatar] = {Use::Kind::kSeated, *place, number};
      seats_.add_guest(avatar, *place, number);
      note_seat(avatar, uses_[avatar], "seat_taken");
      seats_.stay_changed(Person::avatar(avatar), *place, true);
    };
    if (!is_taken && (sits_here || reservations_.has_room(*place))) {
      take();
      return status;
    }
    if (activities_.take_reserved_seat(*place, seat, kPlayerTalkPriority, take)) return status;
  }
  return refuse(wanted ? "has somebody on that seat; take another"
                       : "has no free seat in reach; try another place");
}

absl::Status Guests::leave_place(proto::AvatarId avatar, const std::string& name) {
  const absl::StatusOr<PlaceId> place = find_place(name);
  absl::Status status = player_avatar(town_, avatar).status();
  status.Update(place.status());
  if (status.ok() && uses_.contains(avatar) && uses_.at(avatar).place == *place) leave(avatar);
  return status;
}

std::pair<glm::vec3, glm::vec2> Guests::pose_of(proto::AvatarId avatar, const Use& use) {
  if (use.kind == Use::Kind::kSeated) {
    const world::Seat& seat = town_.world.seats_of(use.place)[use.seat];
    return {{seat.position.x, seat.ground.position.y, seat.position.y}, seat.facing};
  }
  if (use.kind == Use::Kind::kHasTurn)
    return {town_.world.places[use.place].ground.position, lines_.facing(use.place, 0)};
  const std::size_t index = lines_.index_of(Person::avatar(avatar), use.place);
  return {lines_.spot(use.place, index).position, lines_.facing(use.place, index)};
}

proto::Outcome Guests::answer(proto::AvatarId avatar, const absl::Status& status) {
  if (!status.ok()) return outcome_of(status);
  const Use& use = uses_.at(avatar);
  const auto [position, facing] = pose_of(avatar, use);
  auto done = std::make_shared<v1::Done>();
  v1::PlaceUse& out = *done->mutable_place_use();
  out.mutable_position()->set_x(position.x);
  out.mutable_position()->set_y(position.y);
  out.mutable_position()->set_z(position.z);
  out.set_heading_rad(std::atan2(facing.y, facing.x));
  if (use.kind == Use::Kind::kSeated) out.set_seat(use.seat);
  if (use.kind == Use::Kind::kInLine)
    out.set_ahead(lines_.index_of(Person::avatar(avatar), use.place));
  out.set_has_turn(use.kind == Use::Kind::kHasTurn ||
                   (use.kind == Use::Kind::kInLine && scenes_.has(Person::avatar(avatar))));
  return outcome_of(status, std::move(done));
}

void Guests::note_seat(proto::AvatarId avatar, const Use& use, std::string_view event) {
  if (!town_.recording) return;
  note_of(town_, Person::avatar(avatar), event,
          {{"place", town_.world.places[use.place].name}, {"seat", static_cast<double>(use.seat)}});
}

void Guests::leave(proto::AvatarId avatar, bool was_served) {
  const auto found = uses_.extract(avatar);
  if (!found) return;
  const Use& use = found.mapped();
  scenes_.abort(Person::avatar(avatar));
  if (use.kind == Use::Kind::kInLine)
    return lines_.leave(Person::avatar(avatar), use.place, was_served);
  if (use.kind == Use::Kind::kHasTurn) {
    reservations_.remove_guest(use.place);
  } else {
    note_seat(avatar, use, "seat_left");
    seats_.remove_guest(use.place, use.seat);
  }
}

bool Guests::review(proto::AvatarId avatar, Use& use) {
  const Person who = Person::avatar(avatar);
  const world::PlaceKind& kind = town_.world.kind_of(use.place);
  const float metres = away_m(avatar, pose_of(avatar, use).first);
  const float reach_m =
      town_.world.player_reach_m + (use.kind == Use::Kind::kHasTurn ? kind.radius_m : 0);
  if (metres > reach_m + kLeftSpotM || reservations_.is_closed(use.place)) return false;
  if (use.kind == Use::Kind::kSeated) return true;
  const bool is_first = use.kind == Use::Kind::kInLine && lines_.index_of(who, use.place) == 0;
  if (is_first && metres <= reach_m && !kind.service && reservations_.has_room(use.place)) {
    reservations_.add_guest(use.place);
    use = {Use::Kind::kHasTurn, use.place, 0, town_.tick};
    lines_.leave(who, use.place, true);
  } else if (use.kind == Use::Kind::kInLine && (!is_first || metres <= reach_m)) {
    use.first_since.reset();
  } else if (!use.first_since) {
    use.first_since = town_.tick;
  }
  return !use.first_since || town_.tick < *use.first_since + kTurnTicksMax;
}

void Guests::save(saved::Guests& out, SnapshotWriter& writer) const {
  for (const auto& [avatar, use] : uses_) {
    const Person who = Person::avatar(avatar);
    saved::Guests::Guest& written = *out.add_guests();
    written.set_avatar(avatar);
    written.set_place(writer.place(use.place));
    written.set_kind(static_cast<std::uint32_t>(use.kind));
    written.set_seat(use.seat);
    written.set_number(use.kind == Use::Kind::kInLine
                           ? lines_.of(use.place)[lines_.index_of(who, use.place)].ticket
                           : service_.order_of(who));
    if (use.first_since) written.set_first_since_tick(*use.first_since);
  }
}

void Guests::load(const saved::Guests& in, const SnapshotReader& reader) {
  for (const saved::Guests::Guest& saved : in.guests()) {
    Use use{static_cast<Use::Kind>(reader.within(saved.kind(), 0, 2, "a player's use of a place")),
            reader.place(saved.place()), saved.seat()};
    const std::uint64_t number = reader.within(saved.number(), 0, UINT64_MAX / 2, "a turn");
    const Person who = Person::avatar(saved.avatar());
    reader.require(!uses_.contains(who.id), "a player");
    if (use.place == world::kNoPlace) continue;
    if (saved.has_first_since_tick()) use.first_since = reader.tick(saved.first_since_tick());
    const std::span<const Seats::Use> seats = seats_.uses_at(use.place);
    if (use.kind == Use::Kind::kSeated ? use.seat >= seats.size() || seats[use.seat].user
                                       : !town_.world.kind_of(use.place).queue || !seats.empty()) {
      continue;
    }
    uses_[who.id] = use;
    if (use.kind == Use::Kind::kInLine) lines_.restore({who, number}, use.place);
    if (use.kind == Use::Kind::kHasTurn) reservations_.add_guest(use.place);
    if (use.kind != Use::Kind::kSeated) continue;
    seats_.add_guest(who.id, use.place, use.seat);
    const PlaceId host = town_.world.host_of(use.place);
    const std::optional<world::ServiceRule>& service = town_.world.kind_of(host).service;
    if (number != 0 && service && service->at_seats) service_.restore_order(who, host, number);
  }
}

}  // namespace townsfolk::sim
