#pragma once

#include <deque>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "server/world/file/load_options.h"
#include "server/world/file/people_entry.h"
#include "server/world/trees/template_library.h"
#include "server/world/yaml/yaml_reader.h"

namespace townsfolk::world {

// A point as it was written. Without a height, it lies on the floor that is nearest in the xz
// plane.
struct WrittenPoint {
  Position written_at;
  glm::vec2 xz{};
  std::optional<float> height;

  std::optional<nav::GroundPoint> nearest_on(const nav::Mesh& mesh, float within_m) const {
    if (!height) return mesh.nearest(xz, within_m);
    return mesh.nearest(glm::vec3(xz.x, *height, xz.y), within_m);
  }
};

// One entry of `places`, or an object of the level, before it is put on the ground.
struct PlaceEntry {
  std::string name;
  PlaceKind kind;
  std::optional<WrittenPoint> at;
  std::vector<WrittenPoint> route;
  std::optional<std::int64_t> count;
  std::optional<float> facing_rad;
  // The value of `inside`, or null.
  const YamlNode* inside = nullptr;
  bool by_wall = false;
  bool from_level = false;
  // As LevelObject::is_solid.
  bool is_solid = false;

  // What its places are called, before any number.
  std::string label() const {
    if (!name.empty()) return name;
    return kind.tags.empty() ? "place" : kind.tags.front();
  }
};

// An entry of `groups`, before its members have ids.
struct PartyEntry {
  // The entries of Loading::people that are its members.
  std::size_t first_member = 0;
  std::size_t end_member = 0;
  std::uint32_t count = 1;
  // Whether the count was written, and so scales.
  bool scales = false;
};

// A column of a table that names an own place which no entry has under `own`.
struct OwnColumn {
  std::string name;
  std::string heading;
  Position at;
};

// The state that the steps of loading one world file share. Each step reports its errors and
// continues.
struct Loading {
  const YamlNode& root;
  const YamlReader& read;
  const LoadOptions& options;
  TemplateLibrary& templates;
  World& world;
  // Loading adds the policy to the sources, unless they have one.
  Sources& sources;

  // Loads the map again, for bodies of another radius.
  std::function<absl::StatusOr<nav::Mesh>(float radius_m)> bake_for_radius;
  std::vector<nav::LevelObject> level_objects;
  std::vector<PlaceEntry> place_entries;
  std::map<std::string, DestinationId, std::less<>> destination_ids;
  // The labels of the entries whose places have numbers, such as "house" for house-3.
  std::set<std::string, std::less<>> numbered_labels;
  // One for each of World::people.
  std::vector<PeopleEntry> people;
  // One for each of the first of Parties::rules.
  std::vector<PartyEntry> parties;
  // The members' entries, with the keys that their groups give them.
  std::deque<YamlNode> member_nodes;
  std::vector<OwnColumn> own_columns;
  // The homes and own places that name a numbered place.
  std::vector<const YamlNode*> numbered_names;
  // The attributes that have a range.
  std::set<std::string, std::less<>> ranged_attributes;
  // What every `count` is multiplied by.
  double scale = 1;

  bool ok() const { return read.diagnostics().ok(); }
  // With the names of own places.
  std::vector<std::string_view> destination_names() const;
  // A name that looks like that of a numbered place gives place 0, until the places are laid out.
  std::optional<PlaceSet> find_place_set(std::string_view name) const;
  // Gives kNoCondition for a null pointer.
  behaviour::ConditionId condition(const YamlNode* node, behaviour::ConditionUse use) const {
    return templates.condition(node, use);
  }

  // Like the methods after it, this reports a wrong value. It returns nothing for a wrong
  // value or a null pointer.
  std::optional<schedule::TimeOfDay> time_of_day(const YamlNode* node) const;
  std::optional<WrittenPoint> point(const YamlNode* node) const;
  std::optional<behaviour::TreeId> template_named(const YamlNode* node) const;
  std::optional<DestinationId> destination_named(const YamlNode* node, bool or_home) const;
  // Also accepts a numbered place, as find_place_set() does.
  std::optional<PlaceSet> place_set_named(const YamlNode* node) const;
  // Also accepts the name of an own place.
  std::optional<DestinationId> row_destination(const YamlNode* node) const;
  // Gives a flag for each role: whether the node names it.
  std::vector<bool> roles_named(const YamlNode* node) const;
};

// The steps, in order. The first needs no templates, and comes before they are read.
void read_seed_and_clock(const YamlNode& root, const YamlReader& read, const LoadOptions& options,
                         World& world);
void read_settings(Loading& loading);
void declare_shown_values(Loading& loading);
void read_map(Loading& loading);
void read_places(Loading& loading);
void choose_main_ground(Loading& loading);
void name_destinations(Loading& loading);
void list_people(Loading& loading);
void list_party_members(Loading& loading);
void read_schedules(Loading& loading);
void read_people(Loading& loading);
void form_parties(Loading& loading);
void read_overrides(Loading& loading);
void read_gates(Loading& loading);
void review_social_words(Loading& loading);
void give_rows_reasons(World& world);
void lay_out_places(Loading& loading);
// The remaining steps need a world with no errors.
void find_numbered_places(Loading& loading);
void sort_into_body_kinds(Loading& loading);
void assign_own_places(Loading& loading);
void prepare_routes(World& world);
void review(const World& world, const YamlReader& read);
void review_ground(const World& world, const YamlReader& read);
void review_services(const World& world, const YamlReader& read);

bool can_reach(const nav::Router& router, const nav::GroundPoint& from, const nav::GroundPoint& to);
// Adds a property for clients, or reports why it cannot.
void add_property(const YamlReader& read, Position at, proto::PropertyInfo property, World& world);
// Reads the keys `seats`, `open`, `close`, `inside`, `queue` and `service`.
void read_place_uses(const Loading& loading, const YamlNode& node, PlaceEntry& entry);
// Gives the defaults that follow from those keys together.
void complete_place_uses(const Loading& loading, PlaceEntry& entry);
// Finds the place that each is inside. The kinds must be those of Loading::place_entries.
void link_inner_places(Loading& loading);
// Gives the seat, unless it is too far from ground that is joined to the place's.
std::optional<Seat> lay_out_seat(const nav::Mesh& mesh, const Place& place, glm::vec2 origin,
                                 const SeatRule& rule);
// Declares the names under `own`, which may be null.
void name_own_places(Loading& loading, const YamlNode* own);
// How many NPCs that entry of Loading::people has in all the groups of `party`.
std::int64_t count_members(const Loading& loading, const PartyEntry& party, std::size_t entry);
std::string describe_unknown_scene(std::span<const SceneRule> scenes, const std::string& name);
// Whether a tree may use that text for a person.
bool names_person(const Loading& loading, const std::string& text);
// Adds the rows of the table that the entry names with `from` to Loading::people.
void add_table_rows(Loading& loading, const YamlNode& entry);
// Reports each of Loading::own_columns to which nothing sends anyone.
void check_own_columns(const Loading& loading);
std::vector<StartValue> read_start_values(const Loading& loading, const PeopleEntry& entry);
std::optional<schedule::TimeOfDay> read_time_of_day(const YamlReader& read, const YamlNode* node);
// Returns every day for a null pointer, and no day after an error.
schedule::Weekdays read_days(const YamlReader& read, const YamlNode* node);
// Reads the keys `do`, `with` and `interruptible`.
void read_row_activity(const Loading& loading, const YamlNode& node, Row& row);
// Reads a list of rows. Returns the new schedule's index.
std::uint32_t add_schedule(Loading& loading, std::string name, const YamlNode& rows);

}  // namespace townsfolk::world
