#include "server/sim/director/finder.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "server/sim/director/page_limits.h"
#include "server/sim/errands.h"
#include "townsfolk/v1/order.pb.h"
#include "townsfolk/v1/request.pb.h"

namespace townsfolk::sim {
namespace {

constexpr std::size_t kSoughtIdsMax = 1024;
// So that one order cannot hold up the tick of a town of millions.
constexpr std::uint32_t kLookedAtPerPageMax = 250'000;

}  // namespace

struct Finder::Conditions {
  std::vector<NpcId> npcs;  // Empty for any.
  std::string_view name;
  std::optional<proto::NameId> role;
  std::optional<PlaceId> place;
  std::optional<world::DestinationId> destination;
  std::optional<glm::vec2> centre;
  float radius_m = 0;
};

absl::Status Finder::read_conditions(const v1::FindNpcs& order, Conditions& wanted) const {
  const Town& town = core_.town;
  const absl::StatusOr<glm::vec3> centre = checked_point("centre", order.centre());
  absl::Status status = centre.status();
  status.Update(check_number("radius_m", order.radius_m(), 0, 4 * nav::kLevelExtentMaxM));
  status.Update(check_count("npc_ids", order.npc_ids_size(), kSoughtIdsMax));
  status.Update(check_name("name", order.name()));
  if (!status.ok()) return status;
  if (order.has_centre() != (order.radius_m() > 0)) {
    return absl::InvalidArgumentError("a circle has a centre and a radius_m; give both or neither");
  }
  if (order.has_centre()) wanted.centre = nav::plan(*centre);
  wanted.radius_m = order.radius_m();

  for (const proto::NpcId id : order.npc_ids()) {
    const absl::StatusOr<NpcId> npc = living_npc(town, id);
    if (!npc.ok()) return npc.status();
    wanted.npcs.push_back(*npc);
  }
  if (!order.role().empty()) {
    const absl::StatusOr<std::size_t> role = index_in(town.world.roles, "role", order.role());
    if (!role.ok()) return role.status();
    wanted.role = *role;
  }
  if (!order.place().empty()) {
    wanted.destination = names_.destination(order.place());
    if (!wanted.destination) wanted.place = names_.place(order.place());
    if (!wanted.destination && !wanted.place) return names_.unknown(order.place());
  }
  wanted.name = order.name();
  return status;
}

bool Finder::meets(NpcId npc, const Conditions& wanted) const {
  const Town& town = core_.town;
  if (!town.roster.is_living(npc)) return false;
  if (wanted.centre) {
    const glm::vec2 gap = nav::plan(town.position(npc).position) - *wanted.centre;
    if (nav::plan_dot(gap, gap) > wanted.radius_m * wanted.radius_m) return false;
  }
  const PlaceId place = town.stations.place(npc);
  if (wanted.place && place != *wanted.place) return false;
  if (wanted.destination &&
      std::ranges::count(town.world.kind_of(place).destinations, *wanted.destination) == 0) {
    return false;
  }
  return (!wanted.role || town.roster.group_of(npc).role == *wanted.role) &&
         (wanted.name.empty() || town.roster.name_of(npc) == wanted.name);
}

absl::Status Finder::find(const v1::FindNpcs& order, v1::Done& page) const {
  Conditions wanted;
  if (auto status = read_conditions(order, wanted); !status.ok()) return status;
  const Roster& roster = core_.town.roster;
  const std::uint32_t limit = npcs_per_page(order.limit());
  std::size_t bytes = 0;
  // Takes those who meet the conditions, in order of id. False once the page is full.
  const auto add = [&](NpcId npc) {
    if (page.npcs_size() == static_cast<int>(limit) || bytes >= kPageBytesMax) {
      page.set_next_npc_id(roster.id_of(npc));
      return false;
    }
    v1::Whereabouts& added = *page.add_npcs();
    describe(npc, added);
    bytes += added.ByteSizeLong();
    return true;
  };

  // The slots of the world file's NPCs are their ids. Any others are listed, and sorted.
  std::vector<NpcId> listed = std::move(wanted.npcs);
  if (listed.empty()) {
    const NpcId file_end = core_.town.world.npc_count();
    if (wanted.name.empty()) {
      for (NpcId npc = order.first_npc_id(); npc < file_end; ++npc) {
        if (npc - order.first_npc_id() == kLookedAtPerPageMax) page.set_next_npc_id(npc);
        if (page.has_next_npc_id() || (meets(npc, wanted) && !add(npc))) return absl::OkStatus();
      }
    } else if (const std::optional<NpcId> named = core_.town.world.find_npc(wanted.name)) {
      listed.push_back(*named);
    }
    for (NpcId npc = file_end; npc < roster.slot_count(); ++npc) listed.push_back(npc);
  }
  std::erase_if(listed, [&](NpcId npc) {
    return !meets(npc, wanted) || roster.id_of(npc) < order.first_npc_id();
  });
  std::ranges::sort(listed, {}, [&](NpcId npc) { return roster.id_of(npc); });
  listed.erase(std::ranges::unique(listed).begin(), listed.end());
  for (const NpcId npc : listed) {
    if (!add(npc)) break;
  }
  return absl::OkStatus();
}

void Finder::describe(NpcId npc, v1::Whereabouts& out) const {
  const Town& town = core_.town;
  out.set_npc_id(town.roster.id_of(npc));
  out.set_name(town.roster.name_of(npc));
  out.set_role(town.world.roles[town.roster.group_of(npc).role]);
  const glm::vec3 at = town.position(npc).position;
  out.mutable_position()->set_x(at.x);
  out.mutable_position()->set_y(at.y);
  out.mutable_position()->set_z(at.z);
  const glm::vec2 facing = town.crowd.facing(npc);
  out.set_heading_rad(std::atan2(facing.y, facing.x));
  out.set_place(town.world.places[town.stations.place(npc)].name);
  if (const proto::NameId activity = town.publisher.shown(npc).activity; activity != 0) {
    out.set_activity(town.world.templates[activity - world::activity_id(0)]);
  }
  out.set_indoors(town.publisher.indoors(npc));
  out.set_held(core_.errands.borrower_of(npc) == Borrower::kDirector);
  out.set_walking(town.crowd.state(npc) > nav::MoveState::kStanding);
  out.set_stranded(core_.errands.is_stranded(npc) || holds_.is_stranded(npc));
}

}  // namespace townsfolk::sim
