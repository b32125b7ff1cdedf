townsfolk_room(aoi PUBLIC absl::statusor PRIVATE absl::strings hwy::hwy TBB::tbb)
