townsfolk_room(stream
  PUBLIC townsfolk_aoi townsfolk_wire absl::flat_hash_map absl::flat_hash_set absl::function_ref absl::statusor
  PRIVATE fmt::fmt)
