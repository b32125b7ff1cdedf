townsfolk_benchmark(changing townsfolk_sim townsfolk_generator townsfolk_bench_turns absl::strings fmt::fmt)
