townsfolk_room(cluster
  PUBLIC townsfolk_host townsfolk_net absl::node_hash_map
  PRIVATE Boost::headers PkgConfig::nats OpenSSL::SSL nlohmann_json::nlohmann_json absl::strings fmt::fmt Threads::Threads)
townsfolk_protos(townsfolk_cluster proto/records.proto proto/messages.proto)
