townsfolk_benchmark(store townsfolk_store townsfolk_kills townsfolk_generator absl::strings fmt::fmt)
