#pragma once

#include <absl/status/statusor.h>

#include <filesystem>
#include <glm/vec2.hpp>
#include <map>
#include <optional>
#include <pugixml.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "server/nav/level/grid.h"

// The documents, layers and tile data of a Tiled map.
namespace townsfolk::nav::tiled {

inline constexpr int kGroupDepthMax = 32;
// The top four bits of a tile's number say how it is flipped.
inline constexpr std::uint32_t kTileNumberMask = 0x0FFF'FFFF;

// Reads a map, a tileset or an object template. JSON is recast as the same elements and attributes
// that TMX has, so that there is one reader for both.
absl::Status load_document(std::string_view text, pugi::xml_document& document);

// The tilesets and templates that a map names. Each file is read once.
class SideFiles {
 public:
  // Gives the file's top element, which must be named `element`.
  absl::StatusOr<pugi::xml_node> load(const std::filesystem::path& file, const char* element);

 private:
  struct Entry {
    pugi::xml_document document;
    absl::Status status;
  };

  std::map<std::filesystem::path, Entry> entries_;
};

// A tile layer or an object layer, with its groups flattened.
struct Layer {
  pugi::xml_node node;
  std::vector<std::string> path;  // The names of its groups, and then its own.
  glm::dvec2 offset_px{0, 0};     // On the screen.
  // What a property such as `collides` says, on the layer or on one of its groups.
  std::optional<bool> is_solid;
  // Whether its name makes it the map's walls. Its objects are then not places.
  bool is_walls = false;
  // Whether everything in it blocks.
  bool blocks = false;
  // What `costs` gives it.
  std::optional<AreaId> area;

  bool has_tiles() const { return std::string_view(node.name()) == "layer"; }
  std::string full_name() const;
};

// Lists the map's layers from the bottom up, but with those that block last. `blocking` is the name
// of those, or empty for the usual names.
absl::StatusOr<std::vector<Layer>> read_layers(pugi::xml_node map, const std::string& blocking,
                                               Areas& areas);
std::string layer_names(const std::vector<Layer>& layers);

// The tile numbers of a tile layer, or of one chunk of it.
struct Painted {
  glm::ivec2 origin;
  glm::ivec2 size;
  std::vector<std::uint32_t> cells;
};

// Subtracts the decoded cells from `cells_left`, and fails when that runs out.
absl::StatusOr<std::vector<Painted>> decode_tiles(const Layer& layer, std::int64_t& cells_left);

// Calls `visit` with the column and row, and the number, of each tile.
template <typename Visit>
void for_each_tile(const std::vector<Painted>& blocks, Visit&& visit) {
  for (const Painted& block : blocks) {
    for (int at = 0; at < block.size.x * block.size.y; ++at) {
      if ((block.cells[at] & kTileNumberMask) == 0) continue;
      visit(block.origin + glm::ivec2(at % block.size.x, at / block.size.x), block.cells[at]);
    }
  }
}

}  // namespace townsfolk::nav::tiled
