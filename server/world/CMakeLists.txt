townsfolk_room(world
  PUBLIC townsfolk_cognition fmt::fmt
  PRIVATE yaml-cpp Boost::headers)
