townsfolk_room(sim
  PUBLIC townsfolk_world townsfolk_aoi townsfolk_wire absl::flat_hash_map
  PRIVATE nlohmann_json::nlohmann_json TBB::tbb absl::btree absl::flat_hash_set ZLIB::ZLIB)
