#pragma once

#include "server/nav/level/formats/tiled/tilesets.h"

namespace townsfolk::nav::tiled {

struct MapObject {
  LevelObject place;
  flat::Outline outline;  // In metres.
  // Set if the object is a tile of a known tileset.
  const Tile* tile = nullptr;
  Affine ground_of_picture;
};

// Reads the objects of a map's layers, with what they inherit from templates and tiles.
class ObjectReader {
 public:
  ObjectReader(std::filesystem::path folder, const Projection& view, SideFiles& files,
               Tilesets& tilesets, std::vector<std::string>& warnings)
      : folder_(std::move(folder)),
        view_(view),
        files_(files),
        tilesets_(tilesets),
        facings_(warnings) {}

  absl::StatusOr<std::vector<MapObject>> read(const Layer& layer);

 private:
  TileUse tile_of(const ObjectSource& source);
  void place_tile(const ObjectSource& source, const Affine& ground_of_layer, MapObject& object);
  absl::StatusOr<MapObject> read_object(pugi::xml_node node, const Layer& layer);

  std::filesystem::path folder_;
  const Projection& view_;
  SideFiles& files_;
  Tilesets& tilesets_;
  flat::FacingReader facings_;
  std::size_t count_ = 0;
  std::size_t property_bytes_ = 0;
};

}  // namespace townsfolk::nav::tiled
