townsfolk_benchmark(costs townsfolk_life_runs townsfolk_generator townsfolk_wire
  absl::strings fmt::fmt)
target_compile_definitions(bench_costs PRIVATE
  TOWNSFOLK_PROTO_BASELINE="${PROJECT_SOURCE_DIR}/proto/baseline.binpb")
