#include "server/sim/modules/minds/avoidance.h"

#include <fmt/core.h>

#include <algorithm>
#include <string>

#include "server/sim/activity/obstacles.h"
#include "server/sim/modules/minds/minds.pb.h"
#include "server/sim/snapshot/reader.h"
#include "server/sim/snapshot/writer.h"

namespace townsfolk::sim {
namespace {

constexpr float kShunnedForMinS = 3600;

}  // namespace

Avoidance::Avoidance(MindPool& pool, const Memories& memories, Activities& activities,
                     const Agenda& agenda, const Reservations& reservations)
    : pool_(pool),
      town_(pool.town),
      memories_(memories),
      activities_(activities),
      agenda_(agenda),
      reservations_(reservations),
      wait_(activities.add_kind(
          {.name = "avoidance", .priority = kAvoidancePriority, .ends_with_row = true})) {
  activities.stranded.connect([this](Slot npc, PlaceId place) { remember_no_way(npc, place); });
  add_section();
}

bool Avoidance::is_shunned(const Mind& mind, const memory::MemoryCell& scene) const {
  return town_.elapsed_game_s() < content_of<Report>(mind, scene).shunned_until_s() &&
         memories_.holds(mind, scene);
}

double Avoidance::end_of_shunning_s(const Mind& mind, float fear) const {
  return town_.elapsed_game_s() +
         std::max(memories_.lifetime_s(mind, memory::Kind::kScene, fear), kShunnedForMinS);
}

const memory::MemoryCell* Avoidance::reason_to_avoid(const Mind& mind, PlaceId place) const {
  const memory::MemoryCell* reason = memories_.find(mind, path_topic(place));
  const glm::vec2 centre = nav::xz(town_.world.places[place].ground.position);
  const float within_m = town_.world.kind_of(place).radius_m + pool_.rules.memory.shun_m;
  for (const memory::MemoryCell& cell : mind.long_term.of_kind(memory::Kind::kScene)) {
    if (!is_shunned(mind, cell) || (reason != nullptr && reason->id > cell.id)) continue;
    const auto report = content_of<Report>(mind, cell);
    if (nav::xz_length(glm::vec2(report.x, report.z) - centre) <= within_m) reason = &cell;
  }
  return reason;
}

bool Avoidance::avoids_any_place(const Mind& mind) const {
  return !mind.long_term.of_kind(memory::Kind::kPath).empty() ||
         std::ranges::any_of(
             mind.long_term.of_kind(memory::Kind::kScene),
             [&](const memory::MemoryCell& cell) { return is_shunned(mind, cell); });
}

void Avoidance::review(const Mind& mind) {
  if (avoids_any_place(mind)) avoiders_[mind.npc].checked = world::kNoPlace;
}

void Avoidance::remember_no_way(Slot npc, PlaceId place) {
  Mind* mind = pool_.edit(npc);
  // A gate is known to open again.
  if (mind == nullptr || place == world::kNoPlace || gate_before(town_, npc, place)) return;
  const glm::vec3 at = town_.world.places[place].ground.position;
  memories_.memorize(*mind, path_topic(place),
                     bytes_of(Report{at.x, at.z, static_cast<float>(town_.elapsed_game_s())}));
  review(*mind);
}

void Avoidance::turn_away(const Mind& mind, Avoider& avoider, PlaceId place,
                          const memory::MemoryCell& reason) {
  const Slot npc = mind.npc;
  const std::string& name = town_.world.places[place].name;
  const bool is_blocked = reason.kind == memory::Kind::kPath;
  const std::string why =
      is_blocked ? "a blocked way" : subject_name(town_, reason.topic().subject);
  const std::string cause =
      fmt::format("it avoids {} because of {}{}", name, is_blocked ? "" : "the ", why);
  if (town_.recording) town_.note(npc, "place_avoided", {{"place", name}, {"cause", why}});
  const auto accepts = [&](PlaceId other) { return reason_to_avoid(mind, other) == nullptr; };
  if (activities_.go_to_other_place(npc, accepts, cause)) return;

  const PlaceId home = town_.roster.home(npc);
  const bool goes_home =
      home != world::kNoPlace && accepts(home) &&
      town_.crowd.may_reach(npc, town_.position(npc), town_.world.places[home].ground);
  activities_.start(npc, wait_,
                    {.place = goes_home ? home : world::kNoPlace,
                     .tree = pool_.rules.waiting_activity,
                     .status = fmt::format("keeping away from {}, because of {}", name, why),
                     .cause = cause});
  activities_.abandon_row(npc);
  avoider = {.avoided = place};
}

bool Avoidance::must_check_row(Slot npc, const Avoider& avoider) const {
  const PlaceId place = reservations_.room_of({npc});
  return place != avoider.checked && place != world::kNoPlace &&
         activities_.top(npc) == ActivityId::kSchedule && !activities_.is_stranded(npc) &&
         activities_.may_start(npc, wait_);
}

bool Avoidance::check_row(const Mind& mind, Avoider& avoider) {
  const PlaceId place = reservations_.room_of({mind.npc});
  if (const memory::MemoryCell* reason = reason_to_avoid(mind, place)) {
    turn_away(mind, avoider, place, *reason);
    return true;
  }
  avoider.checked = place;
  return avoids_any_place(mind);
}

// The wait ends with its row, or when the NPC no longer avoids the place. The second is tested once
// a second.
void Avoidance::check_wait(Slot npc, Avoider& avoider) {
  const bool is_due = (town_.tick + npc.index()) % proto::kTicksPerSecond == 0;
  if (activities_.top(npc) == ActivityId::kSchedule ||
      (is_due && reason_to_avoid(*pool_.find(npc), avoider.avoided) == nullptr)) {
    avoider = {};
    activities_.end(npc, wait_);
  }
}

void Avoidance::advance() {
  for (auto entry = avoiders_.begin(); entry != avoiders_.end();) {
    auto& [npc, avoider] = *entry;
    if (avoider.avoided != world::kNoPlace) check_wait(npc, avoider);
    const bool stays = !must_check_row(npc, avoider) || check_row(*pool_.find(npc), avoider);
    entry = stays ? std::next(entry) : avoiders_.erase(entry);
  }
}

void Avoidance::mend(Slot npc) {
  const auto found = avoiders_.find(npc);
  if (found == avoiders_.end() || !activities_.has(npc, wait_) ||
      !reservations_.suits(npc, agenda_.row(npc).go, found->second.avoided)) {
    remove(npc);
    activities_.end(npc, wait_);
  }
  if (const Mind* mind = pool_.find(npc)) review(*mind);
}

void Avoidance::add_section() {
  const auto save = [this](Slot npc, saved::Avoidance& out, SnapshotWriter& writer) {
    const auto found = avoiders_.find(npc);
    if (found != avoiders_.end()) out.set_place(writer.place(found->second.avoided));
    return out.place() != 0;
  };
  const auto load = [this](Slot npc, const saved::Avoidance& in, SnapshotReader& reader) {
    if (pool_.holds(npc)) avoiders_[npc].avoided = reader.place(in.place());
  };
  const auto exact = [this](StateStream& stream) {
    stream.fields(avoiders_);
    for (const auto& [npc, avoider] : avoiders_) {
      stream.require(pool_.holds(npc) && (avoider.avoided == world::kNoPlace ||
                                          avoider.avoided < town_.world.places.size()),
                     "a place that is avoided");
    }
  };
  const auto list = [this] {
    std::vector<Slot> npcs;
    for (const auto& [npc, avoider] : avoiders_) {
      if (avoider.avoided != world::kNoPlace) npcs.push_back(npc);
    }
    return npcs;
  };
  town_.sections.add("avoidance").npcs<saved::Avoidance>(save, load).among(list).exact(exact);
}

}  // namespace townsfolk::sim
