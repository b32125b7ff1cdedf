townsfolk_room(nav
  PUBLIC townsfolk_base townsfolk_aoi townsfolk_cognition glm::glm absl::statusor
  PRIVATE absl::flat_hash_map absl::flat_hash_set absl::inlined_vector absl::strings fmt::fmt hwy::hwy TBB::tbb recast detour pugixml::pugixml
          nlohmann_json::nlohmann_json tinyobjloader::tinyobjloader ZLIB::ZLIB zstd::libzstd_shared
          tinygltf draco meshoptimizer::meshoptimizer)
