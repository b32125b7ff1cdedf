#pragma once

#include "server/nav/level/formats/tiled/object_source.h"

namespace townsfolk::nav::tiled {

// What a tileset says of one tile.
struct Tile {
  pugi::xml_node node;  // Null if it says nothing.
  glm::dvec2 size_px{1, 1};
  // What a property such as `collides` says.
  std::optional<bool> is_solid;
  // What `costs` gives its class.
  std::optional<AreaId> area;
  // Its collision shapes, from the top left of its picture.
  std::vector<flat::Outline> colliders;
};

struct Tileset {
  std::map<std::uint32_t, Tile> tiles;
  Tile plain_tile;
  glm::dvec2 offset_px{0, 0};
  // The point of the picture that is at a tile object's position, from (0, 0) to (1, 1).
  std::optional<glm::dvec2> anchor;
  // Whether a tile layer draws each picture at the size of the map's tiles.
  bool fits_grid = false;
  bool keeps_aspect = false;
};

// A tile as a layer or an object refers to it.
struct TileUse {
  // Null if the tileset is unknown, and then `tile` is too.
  const Tileset* set = nullptr;
  const Tile* tile = nullptr;
  std::uint32_t number = 0;

  // Takes the tile's picture to the screen, with its flips and its tileset's offset. It is drawn
  // in the box of that size at the origin.
  Affine screen_of_picture(glm::dvec2 box_px, const Projection& view) const;
};

// Reads the tilesets of a map and of its templates. One that cannot be read gets a warning, because
// most maps need none.
class Tilesets {
 public:
  // By the number of the first tile.
  using Numbering = std::map<std::uint32_t, const Tileset*>;

  Tilesets(SideFiles& files, Areas& areas, std::vector<std::string>& warnings)
      : files_(files), areas_(areas), warnings_(warnings) {}

  // `owner` is a map or a template, whose paths start from `folder`.
  const Numbering& of(pugi::xml_node owner, const std::filesystem::path& folder);
  // Whether any tile that has been read blocks or has a cost.
  bool change_ground() const { return change_ground_; }
  // The warning for the first tileset that was left out, or nothing.
  const std::string& first_failure() const { return first_failure_; }

  static TileUse find(const Numbering& numbering, std::uint32_t number);

 private:
  absl::StatusOr<const Tileset*> load(pugi::xml_node node, std::filesystem::path folder);
  absl::StatusOr<Tileset> read(pugi::xml_node node, const std::filesystem::path& folder);
  absl::Status read_colliders(const std::filesystem::path& folder, pugi::xml_node grid, Tile& tile);

  SideFiles& files_;
  Areas& areas_;
  std::vector<std::string>& warnings_;
  std::map<pugi::xml_node, Numbering> numberings_;
  std::map<pugi::xml_node, absl::StatusOr<Tileset>> sets_;
  std::string first_failure_;
  std::size_t point_count_ = 0;
  bool change_ground_ = false;
};

}  // namespace townsfolk::nav::tiled
