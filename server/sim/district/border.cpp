#include "server/sim/district/border.h"

#include <algorithm>

#include "server/sim/activity/activities.h"
#include "server/sim/district/border_zone.h"
#include "server/sim/district/vacancies.h"
#include "server/sim/district/value_sharing.h"
#include "server/sim/module/module.h"
#include "server/sim/module/population.h"

namespace townsfolk::sim {
namespace {

// Each NPC is looked at once in so many ticks.
constexpr proto::Tick kBorderReviewTicks = 16;
// When a district opens after a long absence, or the clock is set, thousands are due at once.
constexpr std::size_t kSentAtOnceMax = 2'048;

}  // namespace

struct Border::State {
  State(const Services& services, RunInArena in_arena, ReadState reader)
      : town(services.town),
        activities(services.activities),
        population(services.population),
        run(std::move(in_arena)),
        read_state(reader),
        border_zone(services.town, services.shows),
        vacancies(town.world, district, services.reservations) {}

  bool try_to_admit(const Traveller& traveller) {
    const bool has_slot = traveller.id < proto::kFirstSpawnedId || town.roster.has_spare_slot();
    if (traveller.tick > town.tick || !has_slot) return false;
    run([&] {
      if (!population.admit(traveller, [&] { return read_state(traveller, town.index); }))
        ++restarted;
    });
    border_zone.review(*town.roster.slot_of(traveller.id));
    return true;
  }

  void hand_over(Slot npc) {
    population.remove(npc, Entities::Cause::kHandOver);
    activities.deliver_events();
  }

  Town& town;
  Activities& activities;
  Population& population;
  RunInArena run;
  ReadState read_state;
  const District& district = *town.district;
  BorderZone border_zone;
  Vacancies vacancies;
  ValueSharing town_values{town};
  std::map<proto::NpcId, Traveller> waiting;
  proto::Tick reviewed_at = 0;
  std::uint32_t next_reviewed = 0;
  std::uint64_t restarted = 0;
};

Border::Border(const Services& services, RunInArena run, ReadState read_state)
    : state_(std::make_unique<State>(services, std::move(run), read_state)) {}
Border::~Border() = default;

void Border::keep_own_share() {
  State& state = *state_;
  const Town& town = state.town;
  const Layout& layout = state.district.layout;
  for (DistrictId other = 0; other < layout.count(); ++other) {
    if (other != state.district.id) state.vacancies.hear(other, state.vacancies.full_places(other));
  }
  // Only the position counts, with no slack, so that exactly one district keeps each NPC.
  std::vector<Slot> others = town.roster.living();
  std::erase_if(others, [&](Slot npc) {
    const std::span<const proto::NpcId> party = town.roster.party_of(npc);
    const Slot leader = party.empty() ? npc : Slot(party.front());
    const PlaceId place = town.stations.place(npc);
    const bool sits = town.crowd.is_seated(npc);
    return layout.at(sits ? town.world.host_position(place) : town.position(leader).position) ==
           state.district.id;
  });
  for (const Slot npc : others) state.hand_over(npc);
}

void Border::keep_own_newcomers(std::span<const Slot> newcomers) {
  const District& district = state_->district;
  for (const Slot npc : newcomers) {
    if (district.layout.at(state_->town.birthplace(npc).position) != district.id)
      state_->hand_over(npc);
  }
}

std::vector<std::pair<DistrictId, Traveller>> Border::send_off(DistrictSet open) {
  State& state = *state_;
  const Town& town = state.town;
  std::vector<std::pair<DistrictId, Traveller>> leaving;
  if (state.district.layout.count() == 1) return leaving;
  const std::int64_t slots = town.roster.slot_count();
  // A paused town still hands NPCs over.
  const proto::Tick ticks = std::clamp<proto::Tick>(
      town.tick - std::exchange(state.reviewed_at, town.tick), 1, kBorderReviewTicks);
  state.border_zone.gather_invitations();
  state.run([&] {
    for (std::int64_t left = std::min(slots, slots * ticks / kBorderReviewTicks + 1);
         left > 0 && leaving.size() < kSentAtOnceMax; --left) {
      const Slot npc(state.next_reviewed);
      state.next_reviewed = npc.index() + 1 == slots ? 0 : npc.index() + 1;
      if (!town.roster.is_living(npc) || !state.border_zone.review(npc)) continue;
      const DistrictId to = state.border_zone.rightful_district(npc);
      if (to == state.district.id || !open[to]) continue;
      const std::vector<Slot> company = state.border_zone.company_of(npc);
      const auto goes_too = [&](Slot each) {
        return state.border_zone.rightful_district(each) == to &&
               state.activities.may_cross_border(each) && state.border_zone.ties_of(each).may_leave;
      };
      if (!std::ranges::all_of(company, goes_too)) continue;
      for (const Slot each : company) leaving.emplace_back(to, state.population.pack(each));
      for (const Slot each : company) state.population.remove(each, Entities::Cause::kHandOver);
      state.activities.deliver_events();
    }
  });
  return leaving;
}

void Border::admit(Traveller traveller) {
  if (!state_->town.roster.is_of_this_world(traveller.id, traveller.entry)) return;
  dismiss(traveller.id);
  if (!state_->try_to_admit(traveller)) state_->waiting[traveller.id] = std::move(traveller);
}

void Border::admit_waiting() {
  std::erase_if(state_->waiting, [&](const auto& one) { return state_->try_to_admit(one.second); });
}

void Border::dismiss(proto::NpcId id) {
  state_->waiting.erase(id);
  if (const std::optional<Slot> npc = state_->town.roster.slot_of(id)) {
    state_->run([&] { state_->hand_over(*npc); });
  }
}

Traveller Border::copy_of(proto::NpcId id) const {
  return state_->population.pack(state_->town.roster.slot_of(id).value());
}

BorderReport Border::take_border_report() { return state_->border_zone.take_border_report(); }

void Border::hear(DistrictId other, BorderReport report) {
  state_->run([&] { state_->border_zone.hear(other, std::move(report)); });
}

ValueSharing& Border::town_values() { return state_->town_values; }

void Border::place_ghosts() { state_->border_zone.place_ghosts(); }

std::vector<PlaceId> Border::full_places() const {
  return state_->vacancies.full_places(state_->district.id);
}

void Border::hear_of_full_places(DistrictId other, std::span<const PlaceId> full) {
  state_->vacancies.hear(other, full);
}

void Border::skip_ids_to(proto::NpcId id) { state_->town.roster.skip_ids_to(id); }
proto::NpcId Border::next_id() const { return state_->town.roster.next_id(); }
bool Border::has(proto::NpcId id) const { return state_->town.entities.slot_of(id).has_value(); }
std::uint32_t Border::npc_count() const { return state_->town.roster.living_count(); }
std::uint32_t Border::spawned_count() const { return state_->town.roster.spawned_count(); }
std::uint64_t Border::restarted_count() const { return state_->restarted; }
const std::map<proto::NpcId, Traveller>& Border::waiting() const { return state_->waiting; }

}  // namespace townsfolk::sim
