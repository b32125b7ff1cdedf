#include "server/sim/modules/director/finder.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "server/sim/modules/director/npc_names.h"
#include "server/sim/modules/director/page_limits.h"
#include "server/world/rules/life_rules.h"
#include "townsfolk/v1/order.pb.h"
#include "townsfolk/v1/request.pb.h"

namespace townsfolk::sim {
namespace {

constexpr std::size_t kSoughtIdsMax = 1024;
// The next two limits keep one order from delaying the tick of a town of millions.
constexpr std::uint32_t kLookedAtPerPageMax = 250'000;
constexpr std::uint32_t kCreaturesLookedAtPerPageMax = 25'000;

}  // namespace

struct Finder::Conditions {
  // The ids that the order asks for, by id or by name. If left out, any id will do.
  std::optional<std::vector<proto::NpcId>> ids;
  std::optional<proto::NameId> role;
  std::optional<PlaceId> place;
  std::optional<world::DestinationId> destination;
  std::string_view habitat;
  std::optional<glm::vec2> centre;
  float radius_m = 0;

  bool asks_for_place() const { return place || destination || !habitat.empty(); }
  bool reaches(glm::vec3 position) const {
    const glm::vec2 gap = nav::xz(position) - *centre;
    return nav::xz_dot(gap, gap) <= radius_m * radius_m;
  }
};

Finder::Finder(const Town& town, OrderHandlers& orders) : town_(town) {
  orders.add("find_npcs", [this](const proto::Order& order) {
    auto page = std::make_shared<v1::Done>();
    const absl::Status status = find(order.message->find_npcs(), *page);
    return outcome_of(status, std::move(page));
  });
}

// A place and a habitat may share a name.
absl::Status Finder::read_place(const std::string& name, Conditions& wanted) const {
  const world::World& world = town_.world;
  wanted.destination = town_.index.destination(name);
  if (!wanted.destination) wanted.place = town_.index.place(name);
  if (world.life && world::index_named(world.life->habitats, name)) wanted.habitat = name;
  return wanted.asks_for_place() ? absl::OkStatus() : unknown_place(town_.index, name);
}

absl::Status Finder::read_conditions(const v1::FindNpcs& order, Conditions& wanted) const {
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
    if (const auto entity = living_entity(town_, id); !entity.ok()) return entity.status();
  }
  if (!order.name().empty()) {
    wanted.ids.emplace();
    for (const Slot npc : npcs_named(town_, order.name())) {
      const proto::NpcId id = town_.roster.id_of(npc);
      if (order.npc_ids().empty() || std::ranges::count(order.npc_ids(), id) > 0)
        wanted.ids->push_back(id);
    }
  } else if (!order.npc_ids().empty()) {
    wanted.ids.emplace(order.npc_ids().begin(), order.npc_ids().end());
  }
  if (!order.role().empty()) {
    const absl::StatusOr<std::size_t> role = index_in(town_.world.roles, "role", order.role());
    if (!role.ok()) return role.status();
    wanted.role = *role;
  }
  return order.place().empty() ? status : read_place(order.place(), wanted);
}

bool Finder::is_at_place(Slot entity, const Conditions& wanted) const {
  if (entities_.is_creature(entity)) {
    return entities_.control(entity).state(entity).place == wanted.habitat;
  }
  const PlaceId place = town_.stations.place(entity);
  if (!wanted.destination) return place == wanted.place;
  return std::ranges::count(town_.world.kind_of(place).destinations, *wanted.destination) > 0;
}

bool Finder::meets(Slot entity, const Conditions& wanted) const {
  return entities_.is_present(entity) &&
         (!wanted.centre || wanted.reaches(entities_.position(entity))) &&
         (!wanted.role || entities_.role(entity) == *wanted.role) &&
         (!wanted.asks_for_place() || is_at_place(entity, wanted));
}

proto::NpcId Finder::find_creatures(const v1::FindNpcs& order, const Conditions& wanted,
                                    std::vector<proto::NpcId>& found) const {
  const auto& creatures = entities_.creatures();
  if (creatures.empty() || (wanted.asks_for_place() && wanted.habitat.empty()) ||
      (wanted.role && !world::index_named(town_.world.life->species, order.role()))) {
    return proto::kNoNpc;
  }
  const std::size_t enough = found.size() + npcs_per_page(order.limit()) + 1;
  std::uint32_t looked_at = 0;
  for (auto next = creatures.lower_bound(order.first_npc_id()); next != creatures.end(); ++next) {
    const auto [id, creature] = *next;
    if (found.size() == enough || looked_at++ == kCreaturesLookedAtPerPageMax) return id;
    if (meets(creature, wanted)) found.push_back(id);
  }
  return proto::kNoNpc;
}

bool Finder::add(proto::NpcId id, std::uint32_t limit, std::size_t& bytes, v1::Done& page) const {
  if (page.npcs_size() == static_cast<int>(limit) || bytes >= kPageBytesMax) {
    page.set_next_npc_id(id);
    return false;
  }
  v1::Whereabouts& added = *page.add_npcs();
  describe(entities_.slot_of(id).value(), added);
  bytes += added.ByteSizeLong();
  return true;
}

absl::Status Finder::find(const v1::FindNpcs& order, v1::Done& page) const {
  Conditions wanted;
  if (auto status = read_conditions(order, wanted); !status.ok()) return status;
  const std::uint32_t limit = npcs_per_page(order.limit());
  std::size_t bytes = 0;

  // The slots of the world file's NPCs are their ids. Any others are listed, and sorted.
  std::vector<proto::NpcId> listed;
  proto::NpcId stopped_at = proto::kNoNpc;
  if (wanted.ids) {
    std::ranges::copy_if(*wanted.ids, std::back_inserter(listed), [&](proto::NpcId id) {
      return meets(entities_.slot_of(id).value(), wanted);
    });
  } else {
    const std::uint32_t file_end = town_.world.npc_count();
    for (proto::NpcId id = order.first_npc_id(); id < file_end; ++id) {
      if (id - order.first_npc_id() == kLookedAtPerPageMax) page.set_next_npc_id(id);
      if (page.has_next_npc_id() || (meets(Slot(id), wanted) && !add(id, limit, bytes, page)))
        return absl::OkStatus();
    }
    for (std::uint32_t index = file_end; index < town_.roster.slot_count(); ++index) {
      if (meets(Slot(index), wanted)) listed.push_back(town_.roster.id_of(Slot(index)));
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

void Finder::describe(Slot entity, v1::Whereabouts& out) const {
  const world::World& world = town_.world;
  out.set_npc_id(entities_.id_of(entity));
  out.set_creature(entities_.is_creature(entity));
  out.set_name(entities_.name_of(entity));
  out.set_role(world.roles[entities_.role(entity)]);
  const Transform transform = entities_.transform(entity);
  out.mutable_position()->set_x(transform.position.x);
  out.mutable_position()->set_y(transform.position.y);
  out.mutable_position()->set_z(transform.position.z);
  out.set_heading_rad(std::atan2(transform.facing.y, transform.facing.x));
  if (const proto::NameId activity = entities_.shown(entity).activity; activity != 0) {
    out.set_activity(world.templates[activity - world::activity_id(0)]);
  }
  out.set_indoors(entities_.indoors(entity));
  const BodyControl::State state = entities_.control(entity).state(entity);
  out.set_place(std::string(state.place));
  out.set_held(state.held);
  out.set_walking(state.moving);
  out.set_stranded(state.stranded);
}

}  // namespace townsfolk::sim
