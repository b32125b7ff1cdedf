#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "server/world/load.h"
#include "server/world/trees/template_library.h"
#include "server/world/yaml_reader.h"

namespace townsfolk::world {

// A point as it was written. Without a height it lies on whichever floor is nearest in plan.
struct WrittenPoint {
  Position written_at;
  glm::vec2 plan{};
  std::optional<float> height;
};

// One entry of `places`, or an object of the level, before it is put on the ground.
struct PlaceEntry {
  std::string name;
  PlaceKind kind;
  std::optional<WrittenPoint> at;
  std::vector<WrittenPoint> route;
  std::optional<std::int64_t> count;
  bool by_wall = false;
  bool from_level = false;
};

// What the steps of loading one world file share. Each step reports its mistakes and carries on.
struct Loading {
  const YamlNode& root;
  const YamlReader& read;
  std::filesystem::path folder;
  const LoadOptions& options;
  TemplateLibrary& templates;
  World& world;
  // Loading adds the policy, unless it has one.
  Sources& sources;

  std::vector<nav::LevelObject> level_objects;
  std::vector<PlaceEntry> place_entries;
  std::map<std::string, DestinationId, std::less<>> destination_ids;
  // What every `count` is multiplied by.
  double scale = 1;

  bool ok() const { return read.diagnostics().ok(); }
  std::vector<std::string_view> destination_names() const;

  // Each of these reports a wrong value, and gives nothing for it or for a null pointer.
  std::optional<schedule::TimeOfDay> time_of_day(const YamlNode* node) const;
  std::optional<WrittenPoint> point(const YamlNode* node) const;
  std::optional<behaviour::TreeId> template_named(const YamlNode* node) const;
  std::optional<DestinationId> destination_named(const YamlNode* node, bool or_home) const;
};

// The steps, in order.
void read_settings(Loading& loading);
void read_map(Loading& loading);
void read_places(Loading& loading);
void name_destinations(Loading& loading);
void read_schedules(Loading& loading);
void read_people(Loading& loading);
void lay_out_places(Loading& loading);
// These need a world with no errors.
void assign_homes(Loading& loading);
void prepare_routes(World& world);
void review(const World& world, const YamlReader& read);

// Every day for a null pointer, and none after a mistake.
schedule::Weekdays read_days(const YamlReader& read, const YamlNode* node);
// The keys `do`, `with` and `interruptible`.
void read_row_activity(const Loading& loading, const YamlNode& node, Row& row);
// A list of rows. Gives the new schedule's index.
std::uint32_t add_schedule(Loading& loading, std::string name, const YamlNode& rows);

}  // namespace townsfolk::world
