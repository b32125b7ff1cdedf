townsfolk_room(host
  PUBLIC townsfolk_store townsfolk_stream
  PRIVATE absl::strings fmt::fmt)
