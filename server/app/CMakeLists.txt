townsfolk_room(app
  PUBLIC townsfolk_net townsfolk_sim
  PRIVATE prometheus-cpp::core spdlog::spdlog TBB::tbb Threads::Threads)
