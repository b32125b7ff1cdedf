townsfolk_room(stream
  PUBLIC townsfolk_aoi townsfolk_wire absl::flat_hash_map absl::statusor
  PRIVATE fmt::fmt)
