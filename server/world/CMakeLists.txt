townsfolk_room(world
  PUBLIC townsfolk_cognition townsfolk_proto townsfolk_nav fmt::fmt
  PRIVATE TBB::tbb yaml-cpp csv absl::flat_hash_map absl::flat_hash_set)
include(trees/trees.cmake)
include(minds/minds.cmake)
