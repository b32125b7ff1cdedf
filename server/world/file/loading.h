#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "server/world/file/load_options.h"
#include "server/world/trees/template_library.h"
#include "server/world/yaml/yaml_reader.h"

namespace townsfolk::world {

// A point as it was written. Without a height, it lies on the floor that is nearest in the xz
// plane.
struct WrittenPoint {
  Position written_at;
  glm::vec2 xz{};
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

// The state that the steps of loading one world file share. Each step reports its errors and
// continues.
struct Loading {
  const YamlNode& root;
  const YamlReader& read;
  std::filesystem::path folder;
  const LoadOptions& options;
  TemplateLibrary& templates;
  World& world;
  // Loading adds the policy to the sources, unless they have one.
  Sources& sources;

  std::vector<nav::LevelObject> level_objects;
  std::vector<PlaceEntry> place_entries;
  std::map<std::string, DestinationId, std::less<>> destination_ids;
  // What every `count` is multiplied by.
  double scale = 1;

  bool ok() const { return read.diagnostics().ok(); }
  std::vector<std::string_view> destination_names() const;

  // Like the three methods after it, this reports a wrong value. It returns nothing for a wrong
  // value or a null pointer.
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
// The remaining steps need a world with no errors.
void assign_homes(Loading& loading);
void prepare_routes(World& world);
void review(const World& world, const YamlReader& read);

// Returns every day for a null pointer, and no day after an error.
schedule::Weekdays read_days(const YamlReader& read, const YamlNode* node);
// Reads the keys `do`, `with` and `interruptible`.
void read_row_activity(const Loading& loading, const YamlNode& node, Row& row);
// Reads a list of rows. Returns the new schedule's index.
std::uint32_t add_schedule(Loading& loading, std::string name, const YamlNode& rows);

}  // namespace townsfolk::world
