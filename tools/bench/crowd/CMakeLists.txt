townsfolk_benchmark(crowd townsfolk_nav detourcrowd detour fmt::fmt TBB::tbb)
