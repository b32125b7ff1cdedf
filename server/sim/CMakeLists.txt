townsfolk_room(sim
  PUBLIC townsfolk_world townsfolk_aoi
  PRIVATE TBB::tbb absl::btree absl::flat_hash_set)
