townsfolk_room(app
  PUBLIC townsfolk_cluster
  PRIVATE nlohmann_json::nlohmann_json prometheus-cpp::core spdlog::spdlog TBB::tbb Threads::Threads)
