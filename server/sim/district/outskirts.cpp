#include "server/sim/district/outskirts.h"

#include <algorithm>
#include <iterator>
#include <limits>

#include "server/sim/errands.h"

namespace townsfolk::sim {
namespace {

// How far out of its district an NPC usually may be.
constexpr float kStrayM = kPlaceReachM + kBorderSlackM;
constexpr float kVisitorCellM = 8;
// So that a fringe fits in one message.
constexpr std::size_t kStrangersMax = 24'000;
constexpr std::size_t kRipplesMax = 1'024;
// At 60 times the speed, the next fringe is 120 ticks on.
constexpr proto::Tick kFringeLastsTicks = 200;
constexpr proto::Tick kExtrapolatedTicksMax = 4;

}  // namespace

Outskirts::Outskirts(const Core& core, const Faculties& faculties)
    : core_(core),
      faculties_(faculties),
      district_(*core.town.district),
      heard_(district_.layout.count()),
      near_visitors_(aoi::Coverage::create(plan_bounds(core.town.mesh), kVisitorCellM).value()),
      in_fringe_(core.town.roster.slot_count()),
      listed_(core.town.roster.slot_count()) {}

bool Outskirts::is_stale(const Fringe& fringe) const {
  return core_.town.tick - fringe.tick > kFringeLastsTicks;
}

void Outskirts::add_invitations(DistrictId district, std::span<const PlaceId> stages) {
  const world::World& world = core_.town.world;
  for (const PlaceId stage : stages) {
    if (stage >= world.places.size() || !world.kind_of(stage).event) continue;
    const glm::vec3 centre = world.places[stage].ground.position;
    const float reach_m = world.kind_of(stage).event->reach_m;
    if (std::abs(district_.outside_m(centre)) > reach_m + kStrayM) continue;
    invitations_.push_back({district, centre, reach_m});
    lending_depth_m_ = std::max(lending_depth_m_, reach_m - district_.outside_m(centre));
  }
}

void Outskirts::gather_invitations() {
  invitations_.clear();
  lending_depth_m_ = kPlaceReachM;
  add_invitations(district_.id, core_.shows.inviting_stages());
  for (DistrictId other = 0; other < heard_.size(); ++other) {
    if (!is_stale(heard_[other])) add_invitations(other, heard_[other].inviting);
  }
}

// Both sides of a border go by the same rules, with some slack for whoever has the NPC now.
DistrictId Outskirts::rightful_district(NpcId npc) const {
  const Town& town = core_.town;
  const glm::vec3 at = town.position(npc).position;
  const auto slack_m = [&](DistrictId district) {
    return district == district_.id ? kBorderSlackM : 0;
  };
  // A show gives its slots only to its own district's NPCs, so it borrows those whom it may ask.
  const Invitation* nearest = nullptr;
  float least_m = std::numeric_limits<float>::infinity();
  for (const Invitation& show : invitations_) {
    const float distance_m = nav::distance_between(at, show.stage) - slack_m(show.district);
    if (distance_m > show.reach_m || distance_m >= least_m) continue;
    nearest = &show;
    least_m = distance_m;
  }
  if (nearest != nullptr && core_.errands.may_be_invited(npc)) return nearest->district;

  const Layout& layout = district_.layout;
  const DistrictId host = layout.at(town.world.places[town.stations.place(npc)].ground.position);
  if (layout.outside_m(host, at) <= kPlaceReachM + slack_m(host)) return host;
  return district_.outside_m(at) <= kBorderSlackM ? district_.id : layout.at(at);
}

bool Outskirts::review(NpcId npc) {
  const glm::vec3 at = core_.town.position(npc).position;
  const float depth_m = -district_.outside_m(at);
  in_fringe_[npc] = depth_m <= kFringeM || near_visitors_.contains(at.x, at.z);
  if (in_fringe_[npc] && !listed_[npc]) {
    listed_[npc] = true;
    fringe_.push_back(npc);
  }
  return depth_m <= lending_depth_m_;
}

Fringe Outskirts::take_fringe() {
  Town& town = core_.town;
  Fringe fringe{.tick = town.tick, .inviting = core_.shows.inviting_stages()};
  std::erase_if(fringe_, [&](NpcId npc) {
    listed_[npc] = in_fringe_[npc] && town.roster.is_living(npc);
    return !listed_[npc];
  });
  for (const NpcId npc : fringe_) {
    if (town.publisher.indoors(npc) || fringe.strangers.size() == kStrangersMax) continue;
    fringe.strangers.push_back(
        {town.roster.id_of(npc), town.position(npc).position, town.crowd.velocity(npc)});
  }
  for (const Ripple& ripple : std::exchange(town.ripples, {})) {
    const bool carries = -district_.outside_m(ripple.position) <= ripple.reach_m + kStrayM;
    if (carries && fringe.ripples.size() < kRipplesMax) fringe.ripples.push_back(ripple);
  }
  return fringe;
}

void Outskirts::hear(DistrictId other, Fringe fringe) {
  for (const Ripple& ripple : fringe.ripples) {
    core_.minds.hear(ripple);
    for (const auto& faculty : faculties_) faculty->hear(ripple);
  }
  heard_[other] = std::move(fringe);
}

Fringe share_of_fringe(const Fringe& whole, const District& neighbour) {
  Fringe share{.tick = whole.tick, .inviting = whole.inviting};
  std::ranges::copy_if(whole.strangers, std::back_inserter(share.strangers),
                       [&](const Stranger& stranger) {
                         return neighbour.outside_m(stranger.position) <= kStrayM + kFringeM;
                       });
  std::ranges::copy_if(whole.ripples, std::back_inserter(share.ripples), [&](const Ripple& ripple) {
    return neighbour.outside_m(ripple.position) <= ripple.reach_m + kStrayM;
  });
  return share;
}

void Outskirts::place_strangers() {
  Town& town = core_.town;
  town.strangers.clear();
  near_visitors_.clear();
  for (const Fringe& fringe : heard_) {
    if (is_stale(fringe)) continue;
    // Bodies are about to be moved to this tick, and then to steer.
    const auto ticks = std::clamp<proto::Tick>(town.tick - fringe.tick, 0, kExtrapolatedTicksMax);
    for (Stranger stranger : fringe.strangers) {
      // One who has just come over is not to walk round itself.
      if (town.roster.slot_of(stranger.id)) continue;
      stranger.position += stranger.velocity_m_s * (static_cast<float>(ticks) * nav::kStepS);
      town.strangers.push_back(stranger);
      if (district_.outside_m(stranger.position) < 0) {
        near_visitors_.mark(stranger.position.x, stranger.position.z, kFringeM);
      }
    }
  }
}

}  // namespace townsfolk::sim
