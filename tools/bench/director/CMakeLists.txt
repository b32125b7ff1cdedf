townsfolk_benchmark(director townsfolk_bench_load townsfolk_client townsfolk_wire townsfolk_cognition absl::cleanup fmt::fmt)
