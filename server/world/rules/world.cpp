#include "server/world/rules/world.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <glm/geometric.hpp>
#include <numbers>
#include <numeric>

#include "cognition/behaviour/code.h"
#include "server/nav/crowd/crowd.h"
#include "server/nav/crowd/lanes.h"
#include "server/nav/crowd/surface.h"
#include "server/nav/route/goal_set.h"

namespace townsfolk::world {

const Group& World::group_of(NpcId npc) const {
  return *std::prev(std::ranges::upper_bound(groups, npc, {}, &Group::first));
}

std::vector<NpcId> World::living_npcs() const {
  std::vector<NpcId> npcs;
  for (const Group& group : groups) {
    for (NpcId npc = group.first; npc < group.first + group.count; ++npc) npcs.push_back(npc);
  }
  return npcs;
}

bool World::is_living(NpcId npc) const {
  return !groups.empty() && npc >= groups.front().first &&
         npc - group_of(npc).first < group_of(npc).count;
}

std::string World::name_of(NpcId npc) const {
  const Group& group = group_of(npc);
  if (group.name.empty() || group.first_number == 0) return group.name;
  return fmt::format("{}-{}", group.name, npc - group.first + group.first_number);
}

std::optional<NpcId> World::find_npc(std::string_view name_or_id) const {
  const std::string wanted = absl::AsciiStrToLower(std::string(name_or_id));
  std::uint32_t number = 0;
  const bool ends_in_number =
      absl::SimpleAtoi(wanted.substr(wanted.find_last_of("-#") + 1), &number);
  std::optional<NpcId> but_for_case;
  for (const Group& group : groups) {
    const std::uint32_t offset = group.first_number == 0 ? 0 : number - group.first_number;
    if (group.name.empty() || offset >= group.count) continue;
    if (!absl::StartsWithIgnoreCase(wanted, group.name)) continue;
    const std::string known = name_of(group.first + offset);
    if (known == name_or_id) return group.first + offset;
    if (absl::AsciiStrToLower(known) == wanted) but_for_case = group.first + offset;
  }
  const bool is_id = ends_in_number && wanted.find_first_not_of("#0123456789") == wanted.npos;
  return is_id && is_living(number) ? number : but_for_case;
}

float World::speed_m_s(NpcId npc) const {
  return nav::personal_speed_m_s(seed, npc) * (group_of(npc).speed_m_s / kWalkingSpeedMS);
}

float joint_speed_m_s(const PartyRule& rule, std::span<const float> speeds_m_s) {
  // Recorded pairs, who talk as they go, are 8 to 14% slower than one person.
  constexpr float kTalkingShare = 0.905F;
  float speed_m_s = std::ranges::min(speeds_m_s);
  if (rule.formation == PartyRule::Formation::kAbreast && speeds_m_s.size() > 1) {
    const float sum_m_s = std::accumulate(speeds_m_s.begin(), speeds_m_s.end(), 0.0F);
    speed_m_s = std::min(speed_m_s, kTalkingShare * sum_m_s / speeds_m_s.size());
  }
  return speed_m_s * rule.pace;
}

float World::party_speed_m_s(NpcId npc) const {
  const Parties::Id party = parties.of(npc);
  if (party == Parties::kNone) return speed_m_s(npc);
  std::array<float, kPartyMembersMax> speeds_m_s{};
  const std::span<const NpcId> members = parties.members(party);
  std::ranges::transform(members, speeds_m_s.begin(), [&](NpcId id) { return speed_m_s(id); });
  return joint_speed_m_s(parties.rule_of(party), std::span(speeds_m_s).first(members.size()));
}

schedule::Lateness World::lateness(NpcId npc) const {
  constexpr std::uint64_t kUse = purpose("lateness");
  Random random(seed, parties.shared_id(npc), kUse);
  return {random.unit(), random.bits() | 1};
}

std::span<const PlaceId> World::places_of(const PlaceSet& among) const {
  if (among.place != kNoPlace) return {&among.place, 1};
  return destinations[among.destination].places;
}

bool World::is_among(PlaceId place, const PlaceSet& among) const {
  if (place == kNoPlace) return false;
  if (among.place != kNoPlace) return place == among.place;
  return std::ranges::count(kind_of(place).destinations, among.destination) > 0;
}

std::optional<DestinationId> World::find_own(std::string_view own_name) const {
  const auto found = std::ranges::find(own_places, own_name, &OwnPlaces::name);
  if (found == own_places.end()) return std::nullopt;
  return own_destination(found - own_places.begin());
}

const std::string& World::name_of_destination(DestinationId go) const {
  static const std::string kHomeName = "home";
  if (go == kHome) return kHomeName;
  return is_own(go) ? own_places[own_index(go)].name : destinations[go].name;
}

std::string World::condition_of(const Row& row) const {
  std::string text;
  for (const behaviour::ConditionId id : {row.when, row.alternative_when}) {
    if (id == behaviour::kNoCondition) continue;
    text += (text.empty() ? "" : ", and ") + program.code().conditions[id].text;
  }
  return text;
}

const PlaceSet* Group::find_own(DestinationId go) const {
  const auto found = std::ranges::find(own, go, &OwnPlaceRule::own);
  return found == own.end() ? nullptr : &found->among;
}

const Row* Group::find_row_without_place(const Schedule& rows) const {
  const auto found = std::ranges::find_if(
      rows.rows, [&](const Row& row) { return is_own(row.go) && find_own(row.go) == nullptr; });
  return found == rows.rows.end() ? nullptr : &*found;
}

std::optional<float> open_walk_m(const World& world, std::uint8_t body_kind,
                                 const nav::GroundPoint& from, PlaceId to) {
  thread_local nav::Router::Scratch scratch;
  thread_local nav::Route route;
  const nav::Surface surface(*world.router, world.body_kinds[body_kind]);
  const float within_m = std::max(world.kind_of(to).radius_m, kArrivalM);
  surface.find_open_route(from, world.places[to].ground, within_m, scratch, route);
  nav::keep_to_lane(surface.whole(), nav::kMiddleLane, route);
  return route.found ? std::optional(std::max(0.0F, route.length_m - within_m)) : std::nullopt;
}

PlaceIndex index_places(const World& world, std::span<const PlaceId> places) {
  std::vector<PlaceIndex::Entry> entries;
  for (const PlaceId place : places) {
    const nav::GroundPoint& ground = world.places[place].ground;
    entries.push_back({place, world.mesh->component(ground.polygon), nav::xz(ground.position)});
  }
  return PlaceIndex(std::move(entries));
}

std::string list_occasions(const schedule::CalendarRules& calendar,
                           const std::bitset<schedule::kOccasionsMax>& occasions) {
  std::string names;
  for (std::size_t i = 0; i < calendar.occasions.size(); ++i) {
    if (occasions[i]) names += (names.empty() ? "" : ",") + calendar.occasions[i].name;
  }
  return names;
}

PlaceId World::nearest_place(NpcId npc, DestinationId go, const nav::GroundPoint& from) const {
  if (is_own(go)) return places_by_npc(go)[npc];
  const PlaceIndex& all = destinations[go].index;
  return nearest_on_foot(destinations[go], all, from,
                         all.nearest_open(nav::xz(from.position), mesh->component(from.polygon)));
}

PlaceId World::nearest_on_foot(const Destination& among, const PlaceIndex& open,
                               const nav::GroundPoint& from, std::optional<PlaceId> in_line) const {
  if (!in_line) return kNoPlace;
  if (!among.on_foot || mesh->can_walk_straight(from, places[*in_line].ground)) return *in_line;
  constexpr std::uint32_t kLargeTownNpcs = 50'000;
  const std::uint32_t work_max = npc_count() > kLargeTownNpcs ? 128 : 4096;
  const auto is_open = [&](PlaceId place) { return place == in_line || open.is_open(place); };
  return among.on_foot->nearest(from, is_open, work_max).value_or(*in_line);
}

std::shared_ptr<nav::GoalSet> goals_of(const World& world, std::span<const PlaceId> places) {
  if (places.size() < 2 || world.router->graph().count() == 0) return nullptr;
  std::vector<nav::GoalSet::Goal> goals;
  goals.reserve(places.size());
  for (const PlaceId place : places) goals.push_back({world.places[place].ground, place});
  return std::make_shared<nav::GoalSet>(world.router->graph(), std::move(goals));
}

std::optional<nav::GroundPoint> slot_ground(const nav::Mesh& mesh, const nav::GroundPoint& centre,
                                            const PlaceKind& kind, std::uint32_t slot) {
  constexpr float kStageHeightMaxM = 2;
  constexpr float kOffRingMaxM = 0.1F;
  // Each ring looks through the gaps of the one before it.
  const std::uint32_t ring = slot / kind.slots_per_ring();
  const float along = static_cast<float>(slot % kind.slots_per_ring()) + (ring % 2 == 0 ? 0 : 0.5F);
  const float angle = 2 * std::numbers::pi_v<float> * along / kind.slots_per_ring();
  const glm::vec2 target = nav::xz(centre.position) +
                           kind.ring_radius_m(ring) * glm::vec2(std::cos(angle), std::sin(angle));
  if (const nav::Trace walk = mesh.trace(centre, target); !walk.blocked) return walk.end;
  if (mesh.is_flat()) return std::nullopt;
  // The edge of a raised stage stops a walk, but not the view.
  const auto below = mesh.nearest(glm::vec3(target.x, centre.position.y, target.y),
                                  kStageHeightMaxM, mesh.component(centre.polygon));
  if (!below || glm::distance(nav::xz(below->position), target) > kOffRingMaxM) {
    return std::nullopt;
  }
  return below;
}

}  // namespace townsfolk::world
