townsfolk_room(client
  PUBLIC townsfolk_wire absl::flat_hash_map absl::status
  PRIVATE fmt::fmt)
