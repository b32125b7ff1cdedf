#include "server/sim/district/border_zone.h"

#include <algorithm>
#include <iterator>
#include <limits>

namespace townsfolk::sim {
namespace {

// How far out of its district an NPC usually may be.
constexpr float kStrayM = kPlaceReachM + kBorderSlackM;
constexpr float kVisitorCellM = 8;
// These limits let a report fit in one message.
constexpr std::size_t kGhostsMax = 24'000;
constexpr std::size_t kRemoteEventsMax = 1'024;
// At 60 times the speed, the next report is 120 ticks on.
constexpr proto::Tick kReportLastsTicks = 200;
constexpr proto::Tick kExtrapolatedTicksMax = 4;

}  // namespace

BorderZone::BorderZone(Town& town, const Shows& shows)
    : town_(town),
      shows_(shows),
      district_(*town.district),
      heard_(district_.layout.count()),
      near_visitors_(aoi::Coverage::create(plan_bounds(town.mesh), kVisitorCellM).value()),
      is_near_border_(town.roster.slot_count()),
      listed_(town.roster.slot_count()) {}

bool BorderZone::is_stale(const BorderReport& report) const {
  return town_.tick - report.tick > kReportLastsTicks;
}

void BorderZone::add_invitations(DistrictId district, std::span<const PlaceId> stages) {
  const world::World& world = town_.world;
  for (const PlaceId stage : stages) {
    if (stage >= world.places.size() || !world.kind_of(stage).event) continue;
    const glm::vec3 centre = world.places[stage].ground.position;
    const float reach_m = world.kind_of(stage).event->reach_m;
    if (std::abs(district_.outside_m(centre)) > reach_m + kStrayM) continue;
    invitations_.push_back({district, centre, reach_m});
    lending_depth_m_ = std::max(lending_depth_m_, reach_m - district_.outside_m(centre));
  }
}

void BorderZone::gather_invitations() {
  invitations_.clear();
  lending_depth_m_ = kPlaceReachM;
  add_invitations(district_.id, shows_.inviting_stages());
  for (DistrictId other = 0; other < heard_.size(); ++other) {
    if (!is_stale(heard_[other])) add_invitations(other, heard_[other].inviting);
  }
}

Ties BorderZone::ties_of(Slot npc) const {
  Ties ties{town_.stations.place(npc)};
  town_.hooks.find_ties(npc, ties);
  return ties;
}

DistrictId BorderZone::host_district(Slot npc) const {
  return district_.layout.at(town_.world.host_position(ties_of(npc).host));
}

std::vector<Slot> BorderZone::company_of(Slot npc) const {
  std::vector<Slot> company{npc};
  for (const proto::NpcId id : town_.roster.party_of(npc)) {
    const Slot other(id);
    if (other == npc || !town_.roster.is_living(other)) continue;
    const float away_m =
        glm::distance(town_.crowd.coordinates(other), town_.crowd.coordinates(npc));
    if (away_m < world::kGatherRangeM && host_district(other) == host_district(npc))
      company.push_back(other);
  }
  return company;
}

// Both sides of a border go by the same rules, with some slack for whoever has the NPC now.
DistrictId BorderZone::rightful_district(Slot npc) const {
  const glm::vec3 at = town_.position(npc).position;
  const auto slack_m = [&](DistrictId district) {
    return district == district_.id ? kBorderSlackM : 0;
  };
  // A show gives its slots only to its own district's NPCs, so that district takes those whom the
  // show may invite.
  const Invitation* nearest = nullptr;
  float least_m = std::numeric_limits<float>::infinity();
  for (const Invitation& show : invitations_) {
    const float distance_m = nav::distance_between(at, show.stage) - slack_m(show.district);
    if (distance_m > show.reach_m || distance_m >= least_m) continue;
    nearest = &show;
    least_m = distance_m;
  }
  if (nearest != nullptr && shows_.may_be_invited(npc)) return nearest->district;

  const Layout& layout = district_.layout;
  const DistrictId host = host_district(npc);
  if (layout.outside_m(host, at) <= kPlaceReachM + slack_m(host)) return host;
  return district_.outside_m(at) <= kBorderSlackM ? district_.id : layout.at(at);
}

bool BorderZone::review(Slot npc) {
  const glm::vec3 at = town_.position(npc).position;
  const float depth_m = -district_.outside_m(at);
  is_near_border_[npc] = depth_m <= kGhostRangeM || near_visitors_.contains(at.x, at.z);
  if (is_near_border_[npc] && !listed_[npc]) {
    listed_[npc] = true;
    near_border_.push_back(npc);
  }
  return depth_m <= lending_depth_m_;
}

BorderReport BorderZone::take_border_report() {
  BorderReport report{.tick = town_.tick, .inviting = shows_.inviting_stages()};
  std::erase_if(near_border_, [&](Slot npc) {
    listed_[npc] = is_near_border_[npc] && town_.roster.is_living(npc);
    return !listed_[npc];
  });
  for (const Slot npc : near_border_) {
    if (town_.entities.indoors(npc) || report.ghosts.size() == kGhostsMax) continue;
    report.ghosts.push_back(
        {town_.roster.id_of(npc), town_.position(npc).position, town_.crowd.velocity(npc)});
  }
  for (const RemoteEvent& remote_event : std::exchange(town_.remote_events, {})) {
    const bool carries =
        -district_.outside_m(remote_event.position) <= remote_event.reach_m + kStrayM;
    if (carries && report.remote_events.size() < kRemoteEventsMax)
      report.remote_events.push_back(remote_event);
  }
  return report;
}

void BorderZone::hear(DistrictId other, BorderReport report) {
  for (const RemoteEvent& event : report.remote_events) town_.hooks.remote_event(event);
  heard_[other] = std::move(report);
}

BorderReport share_of_report(const BorderReport& whole, const District& neighbour) {
  BorderReport share{.tick = whole.tick, .inviting = whole.inviting};
  std::ranges::copy_if(whole.ghosts, std::back_inserter(share.ghosts), [&](const Ghost& ghost) {
    return neighbour.outside_m(ghost.position) <= kStrayM + kGhostRangeM;
  });
  std::ranges::copy_if(whole.remote_events, std::back_inserter(share.remote_events),
                       [&](const RemoteEvent& remote_event) {
                         return neighbour.outside_m(remote_event.position) <=
                                remote_event.reach_m + kStrayM;
                       });
  return share;
}

void BorderZone::place_ghosts() {
  town_.ghosts.clear();
  near_visitors_.clear();
  for (const BorderReport& report : heard_) {
    if (is_stale(report)) continue;
    // Bodies are about to be moved to this tick, and then to steer.
    const auto ticks = std::clamp<proto::Tick>(town_.tick - report.tick, 0, kExtrapolatedTicksMax);
    for (Ghost ghost : report.ghosts) {
      // An NPC that has just been handed over must not walk round its own ghost.
      if (town_.roster.slot_of(ghost.id)) continue;
      ghost.position += ghost.velocity_m_s * (static_cast<float>(ticks) * nav::kStepS);
      town_.ghosts.push_back(ghost);
      if (district_.outside_m(ghost.position) < 0) {
        near_visitors_.mark(ghost.position.x, ghost.position.z, kGhostRangeM);
      }
    }
  }
}

}  // namespace townsfolk::sim
