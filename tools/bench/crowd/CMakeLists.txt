townsfolk_benchmark(crowd townsfolk_bench_load
  townsfolk_sim townsfolk_generator detourcrowd detour fmt::fmt TBB::tbb)
