townsfolk_room(app
  PUBLIC townsfolk_net townsfolk_store
  PRIVATE nlohmann_json::nlohmann_json prometheus-cpp::core spdlog::spdlog TBB::tbb Threads::Threads)
