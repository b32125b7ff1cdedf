#include "server/sim/modules/director/finder.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "server/sim/modules/director/npc_names.h"
#include "server/sim/modules/director/page_limits.h"
#include "server/world/rules/life_rules.h"
#include "townsfolk/v1/order.pb.h"
#include "townsfolk/v1/request.pb.h"

namespace townsfolk::sim {
namespace {

constexpr std::size_t kSoughtIdsMax = 1024;
// The searches of one tick share this much work. Looking at an NPC of the world file is one unit.
constexpr std::int64_t kFindWorkPerTick = 250'000;
// Once that is spent, each search still gets this much, so that it always gets further.
constexpr std::int64_t kFindWorkMin = 2'000;
constexpr std::int64_t kFindWorkPerListed = 4;
constexpr std::int64_t kFindWorkPerCreature = 10;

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

struct Finder::Search {
  const Conditions& wanted;
  proto::NpcId first_id;
  std::size_t limit;
  std::int64_t work_max;

  std::int64_t work = 0;
  // Nobody with this id or a higher one is on the page.
  proto::NpcId end_id = proto::kNoNpc;
  std::vector<proto::NpcId> found;
  // The sizes of `found` and `work` at which the list that is being read must stop.
  std::size_t found_end = 0;
  std::int64_t work_end = 0;

  // Each list is in order of id, but the ids of two lists may alternate. So each may fill the page.
  void start_list() {
    found_end = found.size() + limit + 1;
    work_end = std::max(work_max, work + kFindWorkMin);
  }
};

Finder::Finder(Town& town, OrderHandlers& orders) : town_(town) {
  town.hooks.commands_starting.connect([this] { work_ = 0; });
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

bool Finder::look_at(proto::NpcId id, Slot entity, Search& search) const {
  if (id >= search.end_id || search.found.size() == search.found_end ||
      search.work >= search.work_end) {
    search.end_id = std::min(search.end_id, id);
    return false;
  }
  search.work += entities_.is_creature(entity) ? kFindWorkPerCreature : 1;
  if (meets(entity, search.wanted)) search.found.push_back(id);
  return true;
}

// Their slots are their ids.
void Finder::search_file_npcs(Search& search) const {
  search.start_list();
  for (const world::Group& group : town_.world.groups) {
    if (search.wanted.role && group.role != *search.wanted.role) continue;
    for (proto::NpcId id = std::max(group.first, search.first_id); id < group.first + group.count;
         ++id) {
      if (!look_at(id, Slot(id), search)) return;
    }
  }
}

template <typename Map>
void Finder::search_among(const Map& entities, Search& search) const {
  search.start_list();
  auto next = entities.lower_bound(search.first_id);
  while (next != entities.end() && look_at(next->first, next->second, search)) ++next;
}

// A large circle fills a page sooner if the NPCs are read in order of id. The two ways cost about
// the same when the circle holds the square root of the town's population times the page's size.
bool Finder::search_circle(Search& search) const {
  const Conditions& wanted = search.wanted;
  const double population = town_.roster.living_count();
  const auto is_too_many = [&](double listed) {
    return kFindWorkPerListed * listed > std::max(search.work_max, kFindWorkMin) ||
           (listed > npcs_per_page(0) && listed * listed > population * search.limit);
  };
  // The estimate comes first, as the count itself is slow for a large circle.
  if (is_too_many(population * 4 * wanted.radius_m * wanted.radius_m / town_.mesh.area_m2(0)) ||
      is_too_many(town_.crowd.count_near(*wanted.centre, wanted.radius_m))) {
    return false;
  }

  std::vector<nav::AgentIndex> near;
  town_.crowd.find_near(*wanted.centre, wanted.radius_m, nav::Crowd::Whom::kPresentAndAbsent, near);
  search.work += kFindWorkPerListed * std::ssize(near);
  for (const nav::AgentIndex agent : near) {
    const Slot npc(agent);
    if (!town_.roster.is_living(npc) || town_.roster.id_of(npc) < search.first_id) continue;
    if (meets(npc, wanted)) search.found.push_back(town_.roster.id_of(npc));
  }
  return true;
}

void Finder::search_town(const v1::FindNpcs& order, Search& search) const {
  const Conditions& wanted = search.wanted;
  if (!wanted.centre || !search_circle(search)) {
    search_file_npcs(search);
    search_among(town_.roster.spawned_slots(), search);
  }
  const auto& life = town_.world.life;
  if (life && (!wanted.asks_for_place() || !wanted.habitat.empty()) &&
      (!wanted.role || world::index_named(life->species, order.role()))) {
    search_among(entities_.creatures(), search);
  }
}

absl::Status Finder::find(const v1::FindNpcs& order, v1::Done& page) {
  Conditions wanted;
  if (auto status = read_conditions(order, wanted); !status.ok()) return status;
  Search search{wanted, order.first_npc_id(), npcs_per_page(order.limit()),
                kFindWorkPerTick - work_};
  if (wanted.ids) {
    std::ranges::copy_if(*wanted.ids, std::back_inserter(search.found), [&](proto::NpcId id) {
      return id >= search.first_id && meets(entities_.slot_of(id).value(), wanted);
    });
  } else {
    search_town(order, search);
  }
  work_ += search.work;

  std::vector<proto::NpcId>& found = search.found;
  std::ranges::sort(found);
  found.erase(std::ranges::unique(found).begin(), found.end());
  std::size_t bytes = 0;
  for (const proto::NpcId id : found) {
    if (std::cmp_equal(page.npcs_size(), search.limit) || bytes >= kPageBytesMax) {
      search.end_id = std::min(search.end_id, id);
    }
    if (id >= search.end_id) break;
    v1::Whereabouts& added = *page.add_npcs();
    describe(entities_.slot_of(id).value(), added);
    bytes += added.ByteSizeLong();
  }
  if (search.end_id != proto::kNoNpc) page.set_next_npc_id(search.end_id);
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
  out.set_absent(state.absent);
}

}  // namespace townsfolk::sim
