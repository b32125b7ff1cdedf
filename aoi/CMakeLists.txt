townsfolk_room(aoi PUBLIC absl::statusor PRIVATE absl::function_ref absl::strings hwy::hwy TBB::tbb)
