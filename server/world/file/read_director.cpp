#include "server/world/file/read_director.h"

#include <fmt/core.h>

#include "server/world/keys/world_keys.h"
#include "server/world/rules/player_animations.h"

namespace townsfolk::world {
namespace {

constexpr std::int64_t kSpawnRoomMax = 100'000;
constexpr std::size_t kDirectorTextsMax = 1000;

std::span<const YamlNode> listed_texts(const YamlReader& read, const YamlNode* node) {
  const std::span<const YamlNode> items = YamlReader::one_or_more(node);
  if (items.size() <= kDirectorTextsMax) return items;
  read.error(node->at, fmt::format("this list has {} entries; give at most {}", items.size(),
                                   kDirectorTextsMax));
  return {};
}

}  // namespace

void read_director(Loading& loading) {
  const YamlReader& read = loading.read;
  loading.templates.add_animation(kListenAnimation);
  loading.templates.add_animation(kThankAnimation);
  const YamlNode* node = loading.root.find("director");
  if (!read.is_map_of(node, "'director'", kDirectorKeys)) return;
  if (const auto room = read.integer(node->find("spawn_room"), 0, kSpawnRoomMax)) {
    loading.world.spawn_room = *room;
  }
  for (const YamlNode& item : listed_texts(read, node->find("animations"))) {
    if (const auto name = read.name(&item)) loading.templates.add_animation(*name);
  }
  for (const YamlNode& item : listed_texts(read, node->find("texts"))) {
    if (const auto text = read.text(&item)) loading.templates.add_text(*text);
  }
}

}  // namespace townsfolk::world
