#include "server/sim/modules/director/finder.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "server/sim/activity/activities.h"
#include "server/sim/modules/director/page_limits.h"
#include "server/sim/modules/director/people.h"
#include "server/world/life/life_rules.h"
#include "townsfolk/v1/order.pb.h"
#include "townsfolk/v1/request.pb.h"

namespace townsfolk::sim {
namespace {

constexpr std::size_t kSoughtIdsMax = 1024;
// So that one order cannot hold up the tick of a town of millions.
constexpr std::uint32_t kLookedAtPerPageMax = 250'000;
constexpr std::uint32_t kCreaturesLookedAtPerPageMax = 25'000;

void describe_body(const world::World& world, glm::vec3 at, glm::vec2 facing,
                   proto::NameId activity, v1::Whereabouts& out) {
  out.mutable_position()->set_x(at.x);
  out.mutable_position()->set_y(at.y);
  out.mutable_position()->set_z(at.z);
  out.set_heading_rad(std::atan2(facing.y, facing.x));
  if (activity != 0) out.set_activity(world.templates[activity - world::activity_id(0)]);
}

}  // namespace

struct Finder::Conditions {
  // Those that are asked for by id or by name. Nothing for any.
  std::optional<std::vector<proto::NpcId>> ids;
  std::optional<proto::NameId> role;
  std::optional<PlaceId> place;
  std::optional<world::DestinationId> destination;
  std::string_view habitat;
  std::optional<glm::vec2> centre;
  float radius_m = 0;

  bool asks_for_place() const { return place || destination || !habitat.empty(); }
  bool reaches(glm::vec3 position) const {
    if (!centre) return true;
    const glm::vec2 gap = nav::xz(position) - *centre;
    return nav::xz_dot(gap, gap) <= radius_m * radius_m;
  }
};

// A place and a habitat may share a name.
absl::Status Finder::read_place(const std::string& name, Conditions& wanted) const {
  const world::World& world = services_.town.world;
  wanted.destination = names_.destination(name);
  if (!wanted.destination) wanted.place = names_.place(name);
  if (world.life && world::index_named(world.life->habitats, name)) wanted.habitat = name;
  return wanted.asks_for_place() ? absl::OkStatus() : names_.unknown(name);
}

absl::Status Finder::read_conditions(const v1::FindNpcs& order, Conditions& wanted) const {
  const Town& town = services_.town;
  const absl::StatusOr<glm::vec3> centre = checked_point("centre", order.centre());
  absl::Status status = centre.status();
  status.Update(check_number("radius_m", order.radius_m(), 0, 4 * nav::kLevelExtentMaxM));
  status.Update(check_count("npc_ids", order.npc_ids_size(), kSoughtIdsMax));
  status.Update(check_name("name", order.name()));
  if (!status.ok()) return status;
  if (order.has_centre() != (order.radius_m() > 0)) {
    return absl::InvalidArgumentError("a circle has a centre and a radius_m; give both or neither");
  }
  if (order.has_centre()) wanted.centre = nav::xz(*centre);
  wanted.radius_m = order.radius_m();

  for (const proto::NpcId id : order.npc_ids()) {
    if (find_creature(town, id)) continue;
    if (const absl::StatusOr<NpcId> npc = living_npc(town, id); !npc.ok()) return npc.status();
  }
  if (!order.name().empty()) {
    wanted.ids.emplace();
    for (const NpcId npc : npcs_named(town, order.name())) {
      const proto::NpcId id = town.roster.id_of(npc);
      if (order.npc_ids().empty() || std::ranges::count(order.npc_ids(), id) > 0)
        wanted.ids->push_back(id);
    }
  } else if (!order.npc_ids().empty()) {
    wanted.ids.emplace(order.npc_ids().begin(), order.npc_ids().end());
  }
  if (!order.role().empty()) {
    const absl::StatusOr<std::size_t> role = index_in(town.world.roles, "role", order.role());
    if (!role.ok()) return role.status();
    wanted.role = *role;
  }
  return order.place().empty() ? status : read_place(order.place(), wanted);
}

bool Finder::meets(NpcId npc, const Conditions& wanted) const {
  const Town& town = services_.town;
  if (!town.roster.is_living(npc)) return false;
  if (wanted.centre && !wanted.reaches(town.position(npc).position)) return false;
  if (wanted.role && town.roster.group_of(npc).role != *wanted.role) return false;
  if (!wanted.asks_for_place()) return true;
  const PlaceId place = town.stations.place(npc);
  if (!wanted.destination) return place == wanted.place;
  return std::ranges::count(town.world.kind_of(place).destinations, *wanted.destination) > 0;
}

bool Finder::meets(const CreatureInfo& creature, const Conditions& wanted) {
  return wanted.reaches(creature.position) &&
         wanted.role.value_or(creature.role) == creature.role &&
         (!wanted.asks_for_place() || creature.habitat == wanted.habitat);
}

proto::NpcId Finder::find_creatures(const v1::FindNpcs& order, const Conditions& wanted,
                                    std::vector<proto::NpcId>& found) const {
  const Town& town = services_.town;
  proto::NpcId stopped_at = proto::kNoNpc;
  if (town.creatures == nullptr || (wanted.asks_for_place() && wanted.habitat.empty()) ||
      (wanted.role && !world::index_named(town.world.life->species, order.role()))) {
    return stopped_at;
  }
  const std::size_t enough = found.size() + npcs_per_page(order.limit()) + 1;
  std::uint32_t looked_at = 0;
  town.creatures->visit_from(order.first_npc_id(), [&](const CreatureInfo& creature) {
    if (found.size() == enough || looked_at++ == kCreaturesLookedAtPerPageMax) {
      stopped_at = creature.id;
      return false;
    }
    if (meets(creature, wanted)) found.push_back(creature.id);
    return true;
  });
  return stopped_at;
}

bool Finder::add(proto::NpcId id, std::uint32_t limit, std::size_t& bytes, v1::Done& page) const {
  if (page.npcs_size() == static_cast<int>(limit) || bytes >= kPageBytesMax) {
    page.set_next_npc_id(id);
    return false;
  }
  v1::Whereabouts& added = *page.add_npcs();
  if (const std::optional<NpcId> npc = services_.town.roster.slot_of(id)) {
    describe(*npc, added);
  } else {
    describe(find_creature(services_.town, id).value(), added);
  }
  bytes += added.ByteSizeLong();
  return true;
}

absl::Status Finder::find(const v1::FindNpcs& order, v1::Done& page) const {
  Conditions wanted;
  if (auto status = read_conditions(order, wanted); !status.ok()) return status;
  const Town& town = services_.town;
  const std::uint32_t limit = npcs_per_page(order.limit());
  std::size_t bytes = 0;

  // The slots of the world file's NPCs are their ids. Any others are listed, and sorted.
  std::vector<proto::NpcId> listed;
  proto::NpcId stopped_at = proto::kNoNpc;
  if (wanted.ids) {
    std::ranges::copy_if(*wanted.ids, std::back_inserter(listed), [&](proto::NpcId id) {
      const std::optional<NpcId> npc = town.roster.slot_of(id);
      return npc ? meets(*npc, wanted) : meets(find_creature(town, id).value(), wanted);
    });
  } else {
    const NpcId file_end = town.world.npc_count();
    for (NpcId npc = order.first_npc_id(); npc < file_end; ++npc) {
      if (npc - order.first_npc_id() == kLookedAtPerPageMax) page.set_next_npc_id(npc);
      if (page.has_next_npc_id() || (meets(npc, wanted) && !add(npc, limit, bytes, page)))
        return absl::OkStatus();
    }
    for (NpcId npc = file_end; npc < town.roster.slot_count(); ++npc) {
      if (meets(npc, wanted)) listed.push_back(town.roster.id_of(npc));
    }
    stopped_at = find_creatures(order, wanted, listed);
  }
  std::erase_if(listed,
                [&](proto::NpcId id) { return id < order.first_npc_id() || id >= stopped_at; });
  std::ranges::sort(listed);
  listed.erase(std::ranges::unique(listed).begin(), listed.end());
  if (stopped_at != proto::kNoNpc) page.set_next_npc_id(stopped_at);
  for (const proto::NpcId id : listed) {
    if (!add(id, limit, bytes, page)) break;
  }
  return absl::OkStatus();
}

void Finder::describe(const CreatureInfo& creature, v1::Whereabouts& out) const {
  const world::World& world = services_.town.world;
  out.set_npc_id(creature.id);
  out.set_creature(true);
  out.set_role(world.roles[creature.role]);
  describe_body(world, creature.position, creature.facing, creature.activity, out);
  out.set_place(std::string(creature.habitat));
  out.set_held(creature.held);
  out.set_walking(creature.moving);
  out.set_stranded(creature.stranded);
}

void Finder::describe(NpcId npc, v1::Whereabouts& out) const {
  const Town& town = services_.town;
  out.set_npc_id(town.roster.id_of(npc));
  out.set_name(town.roster.name_of(npc));
  out.set_role(town.world.roles[town.roster.group_of(npc).role]);
  describe_body(town.world, town.position(npc).position, town.crowd.facing(npc),
                town.replicator.shown(npc).activity, out);
  out.set_place(town.world.places[town.stations.place(npc)].name);
  out.set_indoors(town.replicator.indoors(npc));
  out.set_held(services_.activities.borrower_of(npc) == Borrower::kDirector);
  out.set_walking(town.crowd.state(npc) > nav::MoveState::kStanding);
  out.set_stranded(services_.activities.is_stranded(npc) || holds_.is_stranded(npc));
}

}  // namespace townsfolk::sim
