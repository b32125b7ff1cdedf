#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cognition/behaviour/program.h"
#include "cognition/schedule/calendar_rules.h"
#include "cognition/schedule/timetable.h"
#include "proto/ids.h"
#include "proto/world_info.h"
#include "server/nav/blocks/block.h"
#include "server/nav/crowd/body_kind.h"
#include "server/nav/level/level.h"
#include "server/nav/route/router.h"
#include "server/world/rules/entry_identity.h"
#include "server/world/rules/parties.h"
#include "server/world/rules/people_rules.h"
#include "server/world/rules/place_index.h"
#include "server/world/rules/place_uses.h"
#include "server/world/trees/scene_rule.h"
#include "server/world/yaml/diagnostics.h"

namespace townsfolk::nav {
class GoalSet;
}

namespace townsfolk::world {

inline constexpr std::int64_t kWorldFormat = 1;
inline constexpr std::int64_t kNpcsMax = 4'000'000;
inline constexpr std::int64_t kPlacesMax = 1'000'000;
inline constexpr std::int64_t kDayMax = 1'000'000;
inline constexpr std::size_t kOverridesMax = 64;
inline constexpr std::size_t kAlternativesMax = 32;
inline constexpr std::uint32_t kNoLimit = UINT32_MAX;
// How near an NPC must come to a place that has no radius.
inline constexpr float kArrivalM = 0.3F;
inline constexpr float kWalkingSpeedMS = 1.34F;

struct Clock {
  std::int32_t start_s = 6 * 3600;
  std::int64_t ticks_per_day = std::int64_t{48} * 60 * proto::kTicksPerSecond;
  schedule::Sun sun{6 * 3600, 20 * 3600};
  int weekday_of_day_one = 0;

  double game_s_per_real_s() const {
    return double{schedule::kSecondsPerDay} * proto::kTicksPerSecond / ticks_per_day;
  }
};

// While someone runs `when` at the place, those within reach are invited to run `invite`.
struct EventRule {
  behaviour::TreeId when = 0;
  behaviour::Invocation invite;
  float reach_m = 30;
  float willingness = 0.5F;
};

// What the places of one entry in the file have in common.
struct PlaceKind {
  Position written_at;
  std::vector<std::string> tags;
  float radius_m = 0;
  std::uint32_t capacity = kNoLimit;
  bool indoors = false;
  // The slots of all the rings, and the radius of the first.
  std::uint32_t slots = 0;
  std::uint32_t slot_rings = 1;
  float slot_ring_radius_m = 0;
  std::vector<SeatRule> seats;
  // Its own, or else those of the place that it is inside.
  std::optional<OpeningHours> hours;
  PlaceId inside = kNoPlace;
  // A service at a counter always has a queue.
  std::optional<QueueRule> queue;
  std::optional<ServiceRule> service;
  std::optional<EventRule> event;
  std::vector<nav::GroundPoint> route;
  // The names and tags by which rows can reach these places.
  std::vector<DestinationId> destinations;

  // How near an NPC walks. It is a little inside the edge, so that the position is within the place
  // however it is rounded.
  float arrival_m() const { return std::max(radius_m, kArrivalM) - 0.05F; }
  std::uint32_t slots_per_ring() const { return slots / slot_rings; }
  float ring_radius_m(std::uint32_t ring) const {
    constexpr float kRingGapM = 0.8F;
    return slot_ring_radius_m + kRingGapM * static_cast<float>(ring);
  }
  float outer_ring_radius_m() const { return ring_radius_m(slot_rings - 1); }
  bool is_kept_by(behaviour::TreeId tree) const { return service && service->by == tree; }
  // Whether `capacity` counts its keepers, and not its customers.
  bool has_room_for_keepers() const { return service && seats.empty(); }
};

struct Place {
  std::string name;
  nav::GroundPoint ground;
  std::uint32_t kind = 0;
  // The direction of its front, of length 1. Zero if it has none.
  glm::vec2 facing{};
  // An index into World::seats.
  std::uint32_t first_seat = 0;
};

// The places that a name or a tag stands for.
struct Destination {
  std::string name;
  std::vector<PlaceId> places;
  PlaceIndex index;
  // Null for a single place, and on open ground.
  std::shared_ptr<const nav::GoalSet> on_foot;
  // Whether any of its places has a queue or a service.
  bool has_queues = false;
};

// A row with `one_of` is one of these for each alternative, side by side in its schedule.
struct Row {
  // Whether the row, or this alternative of it, may turn out not to fire.
  bool is_uncertain() const {
    return when != behaviour::kNoCondition || alternative_when != behaviour::kNoCondition ||
           skips_if_full;
  }

  Position written_at;
  schedule::RowTime time;
  // If true, `time` is when the NPC should arrive, and not when it sets out.
  bool arrive_by = false;
  DestinationId go = kHome;
  behaviour::Invocation activity;
  bool sleeps = false;
  bool interruptible = true;
  bool skips_if_full = false;
  // How many alternatives start with this one. It is 0 for all but the first.
  std::uint8_t alternatives = 1;
  behaviour::ConditionId when = behaviour::kNoCondition;
  behaviour::ConditionId alternative_when = behaviour::kNoCondition;
  float weight = 1;
  // Tells whether an edit of its schedule has left it as it was.
  std::uint32_t text_hash = 0;
  // Why it fires, for `explain`. It is empty for a row that has no condition.
  std::string reason;
};

struct Schedule {
  std::string name;
  std::vector<Row> rows;
  schedule::Timetable timetable;
  // Whether the time alone does not tell which row an NPC is in.
  bool has_choices = false;
  // Whether a choice may depend on the room at a place.
  bool skips_if_full = false;
  // A hash of the rows as they were written.
  std::uint32_t text_hash = 0;

  // Where the schedule has choices, this is only the first of them.
  const Row& row(std::int64_t turn) const { return rows[timetable.row_of(turn)]; }
};

// NPCs with consecutive ids. After a reload, one entry of the file may be several of these, and the
// ids of NPCs that were removed are in none.
struct Group {
  Position written_at;
  // The index of its entry in World::people, and in the file's list.
  std::uint32_t entry = 0;
  NpcId first = 0;
  std::uint32_t count = 0;
  proto::NameId role = 0;
  std::string name;
  // The number after the name of the first NPC, as in "Guard-1". It is 0 for a single named NPC.
  std::uint32_t first_number = 0;
  std::uint32_t schedule = 0;
  // The home, if it has one, and then its other own places.
  std::vector<OwnPlaceRule> own;
  float speed_m_s = kWalkingSpeedMS;
  float radius_m = nav::kBodyRadiusM;
  // An index into World::body_kinds.
  std::uint8_t body_kind = 0;
  behaviour::ConditionId present = behaviour::kNoCondition;

  // Null if its NPCs have no such place.
  const PlaceSet* find_own(DestinationId go) const;
  // Gives the first row that goes to an own place which its NPCs lack, or null.
  const Row* find_row_without_place(const Schedule& rows) const;
};

// One name under `own`, such as "work".
struct OwnPlaces {
  std::string name;
  // By NPC, with kNoPlace for none. A running town keeps each NPC's own: see sim::Roster.
  std::vector<PlaceId> places;
};

// It takes NPCs from their schedules while its condition holds.
struct Override {
  std::string name;
  behaviour::ConditionId when = behaviour::kNoCondition;
  // By role: whether it takes them.
  std::vector<bool> roles;
  // Its place and its template.
  Row row;
  double spread_s = 0;
  bool forces = false;
};

// The level as it was baked for bodies of another radius than the usual.
struct SizedLevel {
  explicit SizedLevel(nav::Mesh baked) : mesh(std::move(baked)) {}
  // The router points at the mesh.
  SizedLevel(const SizedLevel&) = delete;
  SizedLevel& operator=(const SizedLevel&) = delete;

  nav::Mesh mesh;
  nav::Router router{mesh};
};

// While it is shut, only some roles pass.
struct Gate {
  Position written_at;
  std::string name;
  nav::Block block;
  // With none, only the director shuts it.
  behaviour::ConditionId shut = behaviour::kNoCondition;
  // By role.
  std::vector<bool> admits;
};

// An attribute or a town value that clients see.
struct ShownValue {
  proto::PropertyId property = 0;
  behaviour::VariableLayout slot;
};

// The properties that a world with a `calendar` has, side by side.
inline constexpr std::array kCalendarProperties = {"weekday", "season", "weather", "occasions"};

inline constexpr std::array kSeatProperties = {"seat_place", "seat"};
inline constexpr std::array kAttentionProperties = {"partner", "looks_at", "looks_at_avatar"};

struct Greeting {
  behaviour::Invocation activity;
  float range_m = 3;  // 0 turns greetings off.
  std::int64_t cooldown_ticks = std::int64_t{60} * proto::kTicksPerSecond;
};

struct MindRules;
struct GoalRules;
struct LifeRules;
struct Sources;

struct Inventory;

// A town's rules, checked. Nothing changes them once they are loaded.
struct World {
  World() = default;
  // The router points at the mesh.
  World(const World&) = delete;
  World& operator=(const World&) = delete;

  // The world file, and the files and folders that it names.
  std::vector<std::filesystem::path> files;
  std::shared_ptr<const Sources> sources;

  std::string name;
  std::uint64_t seed = 0;
  Clock clock;
  schedule::CalendarRules calendar;
  Greeting greeting;
  bool players_see_each_other = true;

  std::optional<nav::Mesh> mesh;
  std::optional<nav::Router> router;
  std::vector<std::unique_ptr<const SizedLevel>> sized_levels;
  std::vector<Gate> gates;
  std::vector<nav::BodyKind> body_kinds{nav::BodyKind()};

  std::vector<PlaceKind> kinds;
  std::vector<Place> places;
  std::vector<Destination> destinations;
  std::vector<Seat> seats;
  std::vector<SceneRule> scenes;
  Parties parties;

  std::vector<std::string> templates;  // By TreeId.
  behaviour::Program program;
  std::vector<Schedule> schedules;

  std::vector<Override> overrides;
  // One for each of LoadOptions::conditions.
  std::vector<behaviour::ConditionId> outside_conditions;
  std::vector<std::string> roles;
  // The entries of the file, with no ids. An entry whose count is 0 is only for spawning.
  std::vector<Group> people;
  std::vector<EntryIdentity> identities;        // By entry.
  std::vector<std::vector<StartValue>> starts;  // By entry.
  std::vector<Group> groups;
  std::vector<PlaceId> homes;  // By NPC, with kNoPlace for none.
  std::vector<OwnPlaces> own_places;
  // How many NPCs that were spawned may live at once.
  std::uint32_t spawn_room = 1024;
  // How near a player must be to greet, talk to or give to an NPC.
  float player_reach_m = 3;

  // The rules of the built-in modules. Each is null in a world that does not use that module.
  std::shared_ptr<const MindRules> minds;
  std::shared_ptr<const GoalRules> goals;
  std::shared_ptr<const LifeRules> life;
  // The names that clients are sent. Entry 0 of each table is the empty name.
  std::vector<std::string> emotions{""};
  std::vector<std::string> expressions{""};
  // What clients can see of bodies and of the world, by proto::PropertyId.
  std::vector<proto::PropertyInfo> properties;
  std::optional<proto::PropertyId> first_calendar_property;
  // Only for a world that has gates.
  proto::PropertyId shut_gates_property = 0;
  std::optional<proto::PropertyId> body_radius_property;
  // Whether it has queues, scenes or parties, or a tree that deals with other people.
  bool is_social = false;
  // Each is the first of those that are side by side, in a world that has them.
  std::optional<proto::PropertyId> first_seat_property;
  std::optional<proto::PropertyId> first_attention_property;
  std::vector<ShownValue> shown_attributes;
  std::vector<ShownValue> shown_town_values;

  // The cache of inventory_of(), which fills it on its first call.
  mutable struct {
    std::once_flag built;
    std::shared_ptr<const Inventory> value;
  } inventory_cache;

  // One more than the highest id. It is the population too, unless a reload has removed someone.
  std::uint32_t npc_count() const { return homes.size(); }
  std::vector<NpcId> living_npcs() const;
  bool is_living(NpcId npc) const;
  // Finds an NPC by its name, or else by its id in decimal.
  std::optional<NpcId> find_npc(std::string_view name_or_id) const;
  const PlaceKind& kind_of(PlaceId place) const { return kinds[places[place].kind]; }
  std::span<const Seat> seats_of(PlaceId place) const {
    return std::span(seats).subspan(places[place].first_seat, kind_of(place).seats.size());
  }
  // Gives the place whose service it has: itself, unless it is inside another and has none.
  PlaceId host_of(PlaceId place) const {
    const PlaceKind& kind = kind_of(place);
    return kind.service || kind.inside == kNoPlace ? place : host_of(kind.inside);
  }
  // The point whose district has the place and its users.
  glm::vec3 host_position(PlaceId place) const { return places[host_of(place)].ground.position; }
  const Group& group_of(NpcId npc) const;
  const Schedule& schedule_of(NpcId npc) const { return schedules[group_of(npc).schedule]; }
  // Empty for an NPC whose group has no name.
  std::string name_of(NpcId npc) const;
  // The NPC's own walking speed, which is near its group's.
  float speed_m_s(NpcId npc) const;
  // The speed at which it walks with its whole party. Without one, it is its own.
  float party_speed_m_s(NpcId npc) const;
  schedule::Lateness lateness(NpcId npc) const;

  // The result may point into `among`.
  std::span<const PlaceId> places_of(const PlaceSet& among) const;
  bool is_among(PlaceId place, const PlaceSet& among) const;
  // `own` is kHome or another own destination.
  const std::vector<PlaceId>& places_by_npc(DestinationId own) const {
    return own == kHome ? homes : own_places[own_index(own)].places;
  }
  // Finds an own place's name, but not "home".
  std::optional<DestinationId> find_own(std::string_view own_name) const;
  const std::string& name_of_destination(DestinationId go) const;
  // Gives the row's `when` and that of its alternative, or an empty text.
  std::string condition_of(const Row& row) const;
  // Where a row would send the NPC from there, if no place were full.
  PlaceId nearest_place(NpcId npc, DestinationId go, const nav::GroundPoint& from) const;
  // Gives the nearest on foot of the places that are open in `open`, which is the destination's
  // index or a copy of it. `in_line` is what that index gives for the same point.
  PlaceId nearest_on_foot(const Destination& among, const PlaceIndex& open,
                          const nav::GroundPoint& from, std::optional<PlaceId> in_line) const;
};

// Gives the length of a walk to the edge of a place, for that kind of body, with every gate open.
// Gives nothing if there is no route.
std::optional<float> open_walk_m(const World& world, std::uint8_t body_kind,
                                 const nav::GroundPoint& from, PlaceId to);

PlaceIndex index_places(const World& world, std::span<const PlaceId> places);
// Gives a value for Destination::on_foot. It needs the world's router.
std::shared_ptr<nav::GoalSet> goals_of(const World& world, std::span<const PlaceId> places);

// Gives the speed at which members with these speeds of their own walk together.
float joint_speed_m_s(const PartyRule& rule, std::span<const float> speeds_m_s);

// Gives the names of those occasions, with commas between them.
std::string list_occasions(const schedule::CalendarRules& calendar,
                           const std::bitset<schedule::kOccasionsMax>& occasions);

// Where a spectator stands, or nothing for a slot that a wall cuts off.
std::optional<nav::GroundPoint> slot_ground(const nav::Mesh& mesh, const nav::GroundPoint& centre,
                                            const PlaceKind& kind, std::uint32_t slot);

// Entry 0 of the table of activities is "nothing".
constexpr proto::NameId activity_id(behaviour::TreeId tree) { return tree + 1; }

proto::WorldInfo describe_for_clients(const World& world);

}  // namespace townsfolk::world
