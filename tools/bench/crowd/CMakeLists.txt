townsfolk_benchmark(crowd townsfolk_bench_load absl::cleanup
  townsfolk_sim townsfolk_generator detourcrowd detour fmt::fmt TBB::tbb)
