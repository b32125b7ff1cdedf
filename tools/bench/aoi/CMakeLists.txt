townsfolk_benchmark(aoi townsfolk_aoi townsfolk_cognition TBB::tbb)
