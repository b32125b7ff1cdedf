townsfolk_room(store
  PUBLIC townsfolk_sim
  PRIVATE townsfolk_wire SQLite::SQLite3 zstd::libzstd_shared Threads::Threads)
