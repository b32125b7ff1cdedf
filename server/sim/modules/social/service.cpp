#include "server/sim/modules/social/service.h"

#include <algorithm>
#include <functional>

#include "server/sim/places/opening_times.h"

namespace townsfolk::sim {
namespace {

// The time for one customer to step aside and the next to step up. Since it is fixed, a counter
// serves as many whether or not the two have to walk round each other.
constexpr proto::Tick kChangeoverTicks = 30;
// A place looks again this often while its keeper or its next customer is kept from it.
constexpr proto::Tick kRetryTicks = 10;
// A keeper who is further from the edge of its place is not at the counter.
constexpr float kAtCounterM = 2.5F;

}  // namespace

Service::Service(const Services& services, Lines& lines, Scenes& scenes)
    : town_(services.town),
      agenda_(services.agenda),
      reservations_(services.reservations),
      seats_(services.seats),
      activities_(services.activities),
      lines_(lines),
      scenes_(scenes) {
  add_section();
  services.activities.row_running.connect(std::bind_front(&Service::on_row_running, this));
  services.seats.stay_changed.connect(std::bind_front(&Service::on_stay_changed, this));
  services.opening_times.changed.connect([this](std::span<const PlaceId> places, bool is_open) {
    for (const PlaceId place : is_open ? places : std::span<const PlaceId>()) mark(place);
  });
  lines.changed.connect([this](PlaceId place) { mark(place); });
  scenes.service_ended.connect([this](PlaceId place, Person customer, Scenes::Outcome outcome) {
    if (outcome != Scenes::Outcome::kAborted) drop_order(customer);
    // One whom the keeper could not reach must not keep the others waiting.
    const std::optional<Slot> npc = slot_of(town_, customer);
    if (npc && orders_.contains(customer) && is_out_of_reach(place, *npc)) drop_order(customer);
    const bool is_counter = !town_.world.kind_of(place).service.value().at_seats;
    if (is_counter || outcome == Scenes::Outcome::kAborted)
      pauses_[place] = town_.tick + kChangeoverTicks;
    mark(place);
  });
  town_.hooks.decide.connect([this] {
    while (!due_.empty() && due_.begin()->first <= town_.tick)
      mark(due_.extract(due_.begin()).value().second);
  });
  town_.hooks.leaving.connect([this](Slot npc) { drop_order(person_of(town_, npc)); });
  town_.hooks.entered.connect(std::bind_front(&Service::on_entered, this));
  town_.hooks.check_invariants.connect([this] {
    for (const auto& [place, npc] : keepers_) {
      check(town_.roster.is_living(npc) &&
                town_.world.kind_of(place).is_kept_by(agenda_.row(npc).activity.tree),
            "a keeper is at the row that keeps its place");
    }
  });
}

void Service::on_row_running(Slot npc, PlaceId place, bool is_running) {
  if (!town_.world.kind_of(place).service) return;
  if (is_running && town_.world.kind_of(place).is_kept_by(agenda_.row(npc).activity.tree)) {
    add_keeper(npc, place);
    mark(place);
  } else if (!is_running && activities_.stacks().find(npc, ActivityId::kSchedule) == nullptr) {
    if (keepers_.erase({place, npc}) > 0) town_.crowd.set_firm(npc, false);
  }
}

// A throng would otherwise push a keeper away from its counter.
void Service::add_keeper(Slot npc, PlaceId place) {
  keepers_.emplace(place, npc);
  town_.crowd.set_firm(npc, !town_.world.kind_of(place).service.value().at_seats);
}

void Service::on_stay_changed(Person who, PlaceId place, bool has_sat_down) {
  const PlaceId host = town_.world.host_of(place);
  const std::optional<world::ServiceRule>& service = town_.world.kind_of(host).service;
  if (!service || !service->at_seats) return;
  drop_order(who);
  if (!has_sat_down) return scenes_.abort(who);
  const auto after = orders_by_place_.lower_bound({host + 1, 0, {}});
  const bool is_first = after == orders_by_place_.begin() || std::get<0>(*std::prev(after)) != host;
  restore_order(who, host, is_first ? 1 : std::get<1>(*std::prev(after)) + 1);
  mark(host);
}

void Service::restore_order(Person who, PlaceId place, std::uint64_t number) {
  orders_[who] = {place, number};
  orders_by_place_.emplace(place, number, who);
}

void Service::drop_order(Person who) {
  if (const auto order = orders_.extract(who)) {
    orders_by_place_.erase({order.mapped().place, order.mapped().number, who});
  }
}

std::uint64_t Service::order_of(Person who) const {
  const auto order = orders_.find(who);
  return order == orders_.end() ? 0 : order->second.number;
}

bool Service::has_order(Person who, PlaceId place) const {
  const auto order = orders_.find(who);
  return order != orders_.end() && order->second.place == place;
}

std::vector<Slot> Service::keepers_of(PlaceId place) const {
  std::vector<Slot> npcs;
  for (auto each = keepers_.lower_bound({place, Slot(0)});
       each != keepers_.end() && each->first == place; ++each) {
    npcs.push_back(each->second);
  }
  return npcs;
}

bool Service::has_keeper(PlaceId place) const {
  const auto first = keepers_.lower_bound({place, Slot(0)});
  return first != keepers_.end() && first->first == place;
}

void Service::mark(PlaceId place) {
  if (town_.world.kind_of(place).service) marked_.insert(place);
}

bool Service::settle() {
  if (marked_.empty()) return false;
  for (const PlaceId place : std::exchange(marked_, {})) review(place);
  return true;
}

bool Service::is_out_of_reach(PlaceId place, Slot customer) const {
  return std::ranges::any_of(keepers_of(place), [&](Slot keeper) {
    return !town_.crowd.may_reach(keeper, town_.position(keeper), town_.position(customer));
  });
}

bool Service::is_idle(Slot keeper, PlaceId place) const {
  if (activities_.top(keeper) != ActivityId::kSchedule || town_.entities.indoors(keeper) ||
      scenes_.has(person_of(town_, keeper))) {
    return false;
  }
  const world::PlaceKind& kind = town_.world.kind_of(place);
  return kind.service.value().at_seats ||
         glm::distance(town_.crowd.coordinates(keeper),
                       town_.world.places[place].ground.position) <= kind.radius_m + kAtCounterM;
}

bool Service::can_be_served_seated(Person who, PlaceId place) const {
  const std::optional<Slot> npc = slot_of(town_, who);
  if (!npc) return town_.avatars.contains(who.id);
  const PlaceId table = seats_.occupied_place(*npc);
  return table != world::kNoPlace && town_.world.host_of(table) == place &&
         town_.crowd.is_seated(*npc) &&
         reservations_.room_of({*npc, activities_.top(*npc)}) == table &&
         activities_.next_call(*npc);
}

std::vector<Person> Service::next_customers(PlaceId place, std::size_t keepers) const {
  std::vector<Person> next;
  const std::span<const Lines::Standing> line = town_.world.kind_of(place).service.value().at_seats
                                                    ? std::span<const Lines::Standing>()
                                                    : lines_.of(place);
  for (const Lines::Standing& standing : line.first(std::min(line.size(), keepers))) {
    if (!scenes_.has(standing.who)) next.push_back(standing.who);
  }
  for (auto order = orders_by_place_.lower_bound({place, 0, {}});
       order != orders_by_place_.end() && std::get<0>(*order) == place; ++order) {
    if (!scenes_.has(std::get<2>(*order))) next.push_back(std::get<2>(*order));
  }
  return next;
}

void Service::review(PlaceId place) {
  if (const auto pause = pauses_.find(place); pause != pauses_.end()) {
    if (town_.tick < pause->second) {
      due_.emplace(pause->second, place);
      return;
    }
    pauses_.erase(pause);
  }
  if (reservations_.is_closed(place)) return;
  const bool at_seats = town_.world.kind_of(place).service.value().at_seats;
  std::vector<Slot> keepers = keepers_of(place);
  const std::vector<Person> customers = next_customers(place, keepers.size());
  // The end of a keeper's scene brings the next review.
  std::erase_if(keepers, [&](Slot npc) { return scenes_.has(person_of(town_, npc)); });
  bool is_kept_waiting = false;
  for (const Person who : customers) {
    if (keepers.empty()) return;
    const auto keeper = std::ranges::find_if(
        keepers, [&](Slot npc) { return person_of(town_, npc) != who && is_idle(npc, place); });
    bool is_ready = at_seats && can_be_served_seated(who, place);
    if (!at_seats) find_ready(who, place, is_ready);
    if (is_ready && keeper != keepers.end()) {
      scenes_.serve(place, *keeper, who);
      keepers.erase(keeper);
      continue;
    }
    is_kept_waiting = true;
    if (!at_seats) break;
  }
  if (is_kept_waiting) due_.emplace((town_.tick / kRetryTicks + 1) * kRetryTicks, place);
}

void Service::add_section() {
  const auto save = [this](Slot npc, saved::SeatOrder& out, SnapshotWriter& writer) {
    const auto order = orders_.find(person_of(town_, npc));
    if (order == orders_.end()) return false;
    out.set_place(writer.place(order->second.place));
    out.set_number(order->second.number);
    return true;
  };
  const auto load = [this](Slot npc, const saved::SeatOrder& in, const SnapshotReader& reader) {
    const PlaceId place = reader.place(in.place());
    if (place == world::kNoPlace) return;
    const std::optional<world::ServiceRule>& service = town_.world.kind_of(place).service;
    if (!service || !service->at_seats) return;
    restore_order(person_of(town_, npc), place,
                  reader.within(in.number(), 1, UINT64_MAX / 2, "an order"));
  };
  town_.sections.add("service")
      .npcs<saved::SeatOrder>(save, load)
      .among([this] {
        std::vector<Slot> npcs;
        for (const auto& [who, order] : orders_) {
          if (const std::optional<Slot> npc = slot_of(town_, who)) npcs.push_back(*npc);
        }
        return npcs;
      })
      .exact([this](StateStream& stream) {
        stream.fields(pauses_, due_);
        for (const auto& [tick, place] : due_)
          stream.require(place < town_.world.places.size(), "a place");
      });
}

void Service::on_entered(std::span<const Slot> npcs, Entry entry) {
  for (const Slot npc : npcs) {
    const PlaceId place = reservations_.room_of({npc});
    const bool has_begun = activities_.is_at_row(npc) ||
                           activities_.stacks().find(npc, ActivityId::kSchedule) != nullptr;
    if (place == world::kNoPlace || !has_begun ||
        !town_.world.kind_of(place).is_kept_by(agenda_.row(npc).activity.tree)) {
      continue;
    }
    add_keeper(npc, place);
    if (entry != Entry::kExactRestore) mark(place);
  }
  for (const Slot npc : needs_mending(entry) ? npcs : std::span<const Slot>()) {
    const auto order = orders_.find(person_of(town_, npc));
    if (order == orders_.end()) continue;
    const PlaceId place = order->second.place;
    const auto has_table_there = [&](Holder holder) {
      const PlaceId table = reservations_.room_of(holder);
      return table != world::kNoPlace && town_.world.host_of(table) == place;
    };
    if (std::ranges::none_of(activities_.holders_of(npc), has_table_there))
      drop_order(order->first);
    mark(place);
  }
}

}  // namespace townsfolk::sim
