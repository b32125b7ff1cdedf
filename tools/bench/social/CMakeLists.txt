townsfolk_benchmark(social townsfolk_sim townsfolk_generator townsfolk_bench_served absl::strings fmt::fmt)
