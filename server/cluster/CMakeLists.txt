townsfolk_room(cluster
  PUBLIC townsfolk_net townsfolk_store absl::node_hash_map
  PRIVATE PkgConfig::nats OpenSSL::SSL nlohmann_json::nlohmann_json absl::strings fmt::fmt Threads::Threads)
