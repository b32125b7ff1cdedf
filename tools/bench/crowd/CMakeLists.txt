townsfolk_benchmark(crowd townsfolk_sim townsfolk_generator detourcrowd detour fmt::fmt TBB::tbb)
