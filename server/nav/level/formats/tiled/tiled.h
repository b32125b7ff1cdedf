#pragma once

#include <absl/status/statusor.h>

#include <filesystem>
#include <map>
#include <pugixml.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "server/nav/level/grid.h"

// What the parts of the Tiled reader share.
namespace townsfolk::nav::tiled {

inline constexpr int kGroupDepthMax = 32;

// Reads a map or an object template. JSON is recast as the same elements and attributes that TMX
// has, so that there is one reader for both.
absl::Status load_document(std::string_view text, pugi::xml_document& document);

// A tile layer or an object layer, with its groups flattened.
struct Layer {
  pugi::xml_node node;
  std::vector<std::string> path;  // The names of its groups, and then its own.
  glm::vec2 offset_px{0, 0};

  bool has_tiles() const { return std::string_view(node.name()) == "layer"; }
  std::string full_name() const;
};

// The cells of a tile layer, or of one chunk of it, that hold a tile.
struct Painted {
  glm::ivec2 origin;
  glm::ivec2 size;
  std::vector<bool> cells;
};

// Subtracts the decoded cells from `cells_left`, and fails when that runs out.
absl::StatusOr<std::vector<Painted>> decode_tiles(const Layer& layer, std::int64_t& cells_left);

class ObjectReader {
 public:
  ObjectReader(std::filesystem::path folder, glm::vec2 metres_per_px, bool is_isometric)
      : folder_(std::move(folder)), metres_per_px_(metres_per_px), is_isometric_(is_isometric) {}

  absl::Status read(const Layer& layer, std::vector<LevelObject>& objects);

 private:
  absl::StatusOr<pugi::xml_node> template_of(pugi::xml_node object);
  absl::StatusOr<LevelObject> read_object(pugi::xml_node object, const Layer& layer);

  std::filesystem::path folder_;
  glm::vec2 metres_per_px_;
  bool is_isometric_;
  std::map<std::string, pugi::xml_document> templates_;
};

// Blocks each cell that the object overlaps. Returns the work done, in cells.
std::int64_t block_cells_under(const LevelObject& object, glm::vec2 cell_m, Grid& grid);

}  // namespace townsfolk::nav::tiled
