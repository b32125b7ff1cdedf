#include "server/nav/level/formats/ldtk/project.h"

#include <fmt/ranges.h>

#include <glm/common.hpp>
#include <set>

#include "server/nav/level/formats/flat/names.h"
#include "server/nav/level/formats/formats.h"
#include "server/nav/level/formats/text.h"

namespace townsfolk::nav::ldtk {
namespace {

constexpr std::size_t kLevelsMax = 10'000;

using Entries = std::vector<const Json*>;

std::string name_of(const Json& entry) { return text_of(member(entry, "identifier")); }

std::string names_of(const Entries& entries) {
  std::vector<std::string> names;
  names.reserve(entries.size());
  for (const Json* entry : entries) names.push_back(name_of(*entry));
  return flat::listed(names);
}

void append_entries(const Json& owner, const char* key, Entries& entries) {
  for (const Json& entry : list_in(owner, key)) entries.push_back(&entry);
}

// An exact name wins, and then ASCII case is ignored.
absl::StatusOr<const Json*> find_named(const Entries& entries, const std::string& name,
                                       std::string_view noun) {
  for (const bool is_exact : {true, false}) {
    const auto matches = [&](const Json* entry) {
      return is_exact ? name_of(*entry) == name
                      : flat::folded(name_of(*entry)) == flat::folded(name);
    };
    const auto count = std::ranges::count_if(entries, matches);
    if (count == 1) return *std::ranges::find_if(entries, matches);
    if (count > 1) return bad_level("{} {}s are named '{}'. Rename one", count, noun, name);
  }
  return bad_level("there is no {0} '{1}'. Its {0}s are: {2}", noun, name, names_of(entries));
}

// A project with one world keeps that world's members at its top.
absl::StatusOr<Entries> choose_worlds(const Json& project, const std::string& name) {
  Entries worlds;
  append_entries(project, "worlds", worlds);
  if (name.empty()) return worlds.empty() ? Entries{&project} : worlds;
  if (worlds.empty()) return bad_level("the project has only one world. Leave `world` out");
  const absl::StatusOr<const Json*> world = find_named(worlds, name, "world");
  if (!world.ok()) return world.status();
  return Entries{*world};
}

int depth_of(const Json* level) {
  return to_number<int>(text_of(member(*level, "worldDepth"))).value_or(0);
}

absl::Status keep_one_depth(std::optional<int> wanted, Entries& levels,
                            std::vector<std::string>& warnings) {
  std::set<int> depths;
  for (const Json* level : levels) depths.insert(depth_of(level));
  const int depth = wanted.value_or(depths.contains(0) ? 0 : *depths.begin());
  if (!depths.contains(depth)) {
    return bad_level("no level is at depth {}. Set `depth` to one of: {}", depth,
                     fmt::join(depths, ", "));
  }
  if (!wanted && depths.size() > 1) {
    warnings.push_back(
        fmt::format("only the levels at depth {} are read. Set `depth` to one of: {}", depth,
                    fmt::join(depths, ", ")));
  }
  std::erase_if(levels, [&](const Json* level) { return depth_of(level) != depth; });
  return absl::OkStatus();
}

// A linear layout stores no positions, so its levels are put end to end.
absl::StatusOr<std::vector<PlacedLevel>> place_levels(const Entries& entries,
                                                      std::string_view layout) {
  const bool is_linear = layout.starts_with("Linear");
  const int axis = layout == "LinearVertical" ? 1 : 0;
  std::vector<PlacedLevel> levels;
  glm::dvec2 next(0);
  for (const Json* entry : entries) {
    const auto size = pair_in(*entry, "pxWid", "pxHei");
    const auto corner = is_linear ? next : pair_in(*entry, "worldX", "worldY");
    if (!corner || !size || std::min(size->x, size->y) < 1) {
      return bad_level("level '{}' has no position or size. Save the project again from LDtk",
                       name_of(*entry));
    }
    levels.push_back({entry, name_of(*entry), *corner, *size});
    next[axis] += (*size)[axis];
  }
  return levels;
}

void warn_of_overlap(const std::vector<PlacedLevel>& levels, std::vector<std::string>& warnings) {
  for (auto one = levels.begin(); one != levels.end(); ++one) {
    for (auto other = levels.begin(); other != one; ++other) {
      const glm::dvec2 shared =
          glm::min(one->corner_px + one->size_px, other->corner_px + other->size_px) -
          glm::max(one->corner_px, other->corner_px);
      if (std::min(shared.x, shared.y) <= 0) continue;
      warnings.push_back(fmt::format(
          "level '{}' overlaps level '{}', and replaces its ground there. Move one, or set `level`",
          one->name, other->name));
      return;
    }
  }
}

absl::StatusOr<std::vector<PlacedLevel>> choose_one_level(const Entries& worlds,
                                                          const ProjectPart& part) {
  if (part.depth) return bad_level("`level` already says which depth is read. Leave `depth` out");
  Entries entries;
  for (const Json* world : worlds) append_entries(*world, "levels", entries);
  const absl::StatusOr<const Json*> level = find_named(entries, part.level, "level");
  if (!level.ok()) return level.status();
  return place_levels({*level}, "Linear");
}

}  // namespace

const Json::array_t& list_in(const Json& object, const char* key) {
  static const Json::array_t none;
  const auto* list = member(object, key).get_ptr<const Json::array_t*>();
  return list != nullptr ? *list : none;
}

std::optional<glm::dvec2> pair_of(const Json& x, const Json& y) {
  if (!x.is_number() || !y.is_number()) return std::nullopt;
  const glm::dvec2 pair(x.get<double>(), y.get<double>());
  if (std::max(std::abs(pair.x), std::abs(pair.y)) > kPixelsMax) return std::nullopt;
  return pair;
}

std::optional<glm::dvec2> pair_in(const Json& object, const char* x, const char* y) {
  return pair_of(member(object, x), member(object, y));
}

std::optional<glm::dvec2> pair_in(const Json& object, const char* key) {
  const Json::array_t& list = list_in(object, key);
  return list.size() == 2 ? pair_of(list[0], list[1]) : std::nullopt;
}

absl::Status damaged(std::string_view key) {
  return bad_level("`{}` is missing or damaged. Save the project again from LDtk 1.0 or later",
                   key);
}

absl::StatusOr<std::vector<PlacedLevel>> choose_levels(const Json& project, const ProjectPart& part,
                                                       std::vector<std::string>& warnings) {
  const absl::StatusOr<Entries> worlds = choose_worlds(project, part.world);
  if (!worlds.ok()) return worlds.status();
  if (!part.level.empty()) return choose_one_level(*worlds, part);
  const Json& world = *worlds->front();
  if (worlds->size() > 1) {
    warnings.push_back(
        fmt::format("only the first world is read. Set `world` to one of: {}", names_of(*worlds)));
  }
  Entries entries;
  append_entries(world, "levels", entries);
  if (entries.empty() || entries.size() > kLevelsMax) {
    return bad_level("the world has {} levels. It must have from 1 to {}", entries.size(),
                     kLevelsMax);
  }
  if (auto status = keep_one_depth(part.depth, entries, warnings); !status.ok()) return status;
  auto levels = place_levels(entries, text_of(member(world, "worldLayout")));
  if (levels.ok()) warn_of_overlap(*levels, warnings);
  return levels;
}

absl::StatusOr<const Json*> load_content(const PlacedLevel& level,
                                         const std::filesystem::path& folder, Json& storage) {
  if (member(*level.entry, "layerInstances").is_array()) return level.entry;
  const std::string name = text_of(member(*level.entry, "externalRelPath"));
  if (name.empty()) return damaged("layerInstances");
  const absl::StatusOr<std::string> text = read_level_file(folder / name);
  absl::StatusOr<Json> content = text.ok() ? flat::parse_json(*text, "LDtk") : text.status();
  if (content.ok() && !member(*content, "layerInstances").is_array()) {
    content = damaged("layerInstances");
  }
  if (!content.ok()) {
    return bad_level("its file '{}': {}", name, std::string(content.status().message()));
  }
  storage = *std::move(content);
  return &storage;
}

}  // namespace townsfolk::nav::ldtk
